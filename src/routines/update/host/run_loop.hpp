#pragma once

#include "routines/update/loop.hpp"

namespace inlay::elementwise {

/// The scratch of one thread holds this many expanded vectors.
inline constexpr int buffer_count = 2;
inline constexpr int buffer_bytes = 3072;
inline constexpr int buffer_stride = buffer_bytes + 64;  ///< A vector store may pass the end
inline constexpr int scratch_bytes = buffer_count * buffer_stride;

/// How to access the arrays.
enum class CachePolicy : std::uint8_t {
  cached,
  prefetched,  ///< They exceed L2
  nontemporal  ///< They exceed all caches, and the output is not read, so its stores bypass them
};

/// Runs `loop` on the calling thread, and leaves it modified. `scratch` is aligned to a cache line.
/// simd.cpp instantiates this.
template <class Isa, class Real, bool IsComplex>
void run_loop(Loop& loop, CachePolicy policy, char* scratch);

}  // namespace inlay::elementwise
