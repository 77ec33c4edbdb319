#pragma once

#include <cstdint>

namespace inlay::gram {

/// `count` contiguous vectors of `length` reals, `stride` reals apart.
template <class Real>
struct TallVectors {
  const Real* data;
  std::int64_t count, length, stride;
};

/// How the reals of two vectors pair up in their inner product.
enum class Pairing : std::uint8_t { real, complex, conjugate_first };

/// Adds the inner product of vectors i <= j to element j (j + 1) / 2 + i of `sums`. The imaginary
/// parts of complex products follow all the real parts.
template <class Isa, class Real>
void add_inner_products(const TallVectors<Real>& vectors, Pairing pairing, double* sums);

}  // namespace inlay::gram
