#pragma once

#include <cstdint>

#include "inlay/arch/wave_collectives.hpp"
#include "inlay/collective/factorization/scalar.hpp"

namespace inlay::kernels {

/// Orders the candidates for a pivot as integers: by the bits of the magnitude, in which NaN is the
/// largest, and then by `priority`. A zero `high` marks the absence of a candidate, so it is
/// one more than the high word of the magnitude.
struct PivotKey {
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  std::uint32_t priority = 0;

  template <class T>
  INLAY_FUNCTION static PivotKey make(const T& value, std::uint32_t priority) {
    if constexpr (sizeof(RealOf<T>) == 4) {
      return {detail::bit_cast<std::uint32_t>(get_pivot_magnitude(value)) + 1, 0, priority};
    } else {
      const auto bits = detail::bit_cast<std::uint64_t>(get_pivot_magnitude(value));
      return {static_cast<std::uint32_t>(bits >> 32) + 1, static_cast<std::uint32_t>(bits),
              priority};
    }
  }

  INLAY_FUNCTION bool has_zero_magnitude() const { return high == 1 && low == 0; }

  INLAY_FUNCTION bool is_below(const PivotKey& other) const {
    const std::uint64_t bits = std::uint64_t{high} << 32 | low;
    const std::uint64_t other_bits = std::uint64_t{other.high} << 32 | other.low;
    return (bits < other_bits) | ((bits == other_bits) & (priority < other.priority));
  }

  /// The first lane with the largest key of the wave. All lanes call it. The high words nearly
  /// always decide, which saves two dependent reductions.
  template <class Team>
  INLAY_FUNCTION int find_best_lane(const Team& team) const {
    const std::uint32_t max_high = arch::reduce_wave_max(team, high);
    bool is_best = high == max_high;
    std::uint64_t lanes = arch::ballot(team, is_best);
    if ((lanes & (lanes - 1)) != 0 && max_high != 0) {
      is_best &= low == arch::reduce_wave_max(team, is_best ? low : 0);
      is_best &= priority == arch::reduce_wave_max(team, is_best ? priority : 0);
      lanes = arch::ballot(team, is_best);
    }
    return arch::find_first_lane(lanes);
  }
};

}  // namespace inlay::kernels
