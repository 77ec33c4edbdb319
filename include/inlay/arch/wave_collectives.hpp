#pragma once

// All lanes of a wave must call these.

#include <cstdint>

#include "inlay/arch/intrinsics.hpp"

namespace inlay::arch {

/// The largest `value` of the wave.
template <class Team>
INLAY_FUNCTION std::uint32_t reduce_wave_max(const Team& /*team*/, std::uint32_t value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, value);
#else
  INLAY_UNROLL
  for (int mask = 1; mask < Of<Team>::wave_size; mask *= 2) {
    const std::uint32_t other = Of<Team>::exchange(value, mask);
    value = other > value ? other : value;
  }
  return value;
#endif
}

/// Bit l is the predicate of lane l.
template <class Team>
INLAY_FUNCTION std::uint64_t ballot(const Team& /*team*/, bool predicate) {
#if defined(__CUDA_ARCH__)
  return __ballot_sync(~0U, predicate);
#elif INLAY_DEVICE_PASS
  return __builtin_amdgcn_ballot_w64(predicate);
#else
  return predicate ? 1 : 0;
#endif
}

/// The lowest set bit of a nonzero ballot.
INLAY_FUNCTION int find_first_lane(std::uint64_t lanes) {
#if defined(__CUDA_ARCH__)
  return __ffs(static_cast<int>(lanes)) - 1;
#else
  return __builtin_ctzll(lanes);
#endif
}

/// The `word` of lane `source`.
template <class Team>
INLAY_FUNCTION std::uint32_t read_lane([[maybe_unused]] const Team& team, std::uint32_t word,
                                       [[maybe_unused]] int source) {
#if defined(__CUDA_ARCH__)
  return __shfl_sync(~0U, word, source);
#elif INLAY_DEVICE_PASS
  return __builtin_amdgcn_readlane(word, source);
#else
  return word;
#endif
}

}  // namespace inlay::arch
