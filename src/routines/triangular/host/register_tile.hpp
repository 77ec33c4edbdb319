#pragma once

// The register tile of the triangular kernels. The linkage rule of arch/simd.hpp applies.

#include "routines/triangular/host/elements.hpp"

namespace inlay::triangular {

/// Twelve accumulators hide the FMA latency, and leave four of sixteen registers for the operands.
inline constexpr int tile_rows = 4;
inline constexpr int max_tile_vectors = 3;

/// A block of elements that are broadcast one at a time, so that any strides are as fast.
struct Coefficients {
  const char* data;
  Index row_stride, col_stride;
};

template <class Element, int Vectors>
struct RegisterTile {
  using Real = typename Element::Real;
  using Simd = typename Element::Simd;
  using Vector = typename Element::Vector;
  using Number = typename Element::Number;
  using Rotation = typename Element::Rotation;
  using Row = Vector[Vectors];

  Row rows[tile_rows];

  /// The product of `depth` columns of `a` and `depth` rows of `x`. A complex product is
  /// i imag(a) x + real(a) x, in two passes that have no shuffles.
  INLAY_SIMD_INLINE void multiply(Coefficients a, const char* x, Index x_stride, Index depth,
                                  const Rotation& rotate) {
    for_each_vector([](Vector& sum) { sum = Vector{}; });
    if (depth <= 0) return;
    if constexpr (Element::is_complex) {
      accumulate({a.data + sizeof(Real), a.row_stride, a.col_stride}, x, x_stride, depth);
      for_each_vector([&](Vector& sum) { sum = rotate(sum); });
    }
    accumulate(a, x, x_stride, depth);
  }

  /// Adds or subtracts `column`(i) x in each row i from `first` on.
  template <bool Subtracts>
  INLAY_SIMD_INLINE void add_outer_product(int first, const char* column, Index row_stride,
                                           const Row& x, const Rotation& rotate) {
    add_real_multiples<Subtracts>(first, column, row_stride, x);
    if constexpr (Element::is_complex) {
      Row rotated;
      INLAY_SIMD_UNROLL
      for (int v = 0; v < Vectors; ++v) rotated[v] = rotate(x[v]);
      add_real_multiples<Subtracts>(first, column + sizeof(Real), row_stride, rotated);
    }
  }

  /// Row i = `minuend` - row i.
  INLAY_SIMD_INLINE void subtract_from(int i, const Row& minuend) {
    INLAY_SIMD_UNROLL
    for (int v = 0; v < Vectors; ++v) rows[i][v] = minuend[v] - rows[i][v];
  }

  INLAY_SIMD_INLINE static void load_row(Row& row, const char* source) {
    INLAY_SIMD_UNROLL
    for (int v = 0; v < Vectors; ++v) row[v] = Simd::load(source + v * Simd::bytes);
  }

  INLAY_SIMD_INLINE static void store_row(const Row& row, char* destination) {
    INLAY_SIMD_UNROLL
    for (int v = 0; v < Vectors; ++v) Simd::store(destination + v * Simd::bytes, row[v]);
  }

  INLAY_SIMD_INLINE static void scale_row(Row& row, Number factor, Rotation rotate = Rotation()) {
    INLAY_SIMD_UNROLL
    for (Vector& x : row) x = Element::multiply(x, factor, rotate);
  }

 private:
  template <class Action>
  INLAY_SIMD_INLINE void for_each_vector(const Action& action) {
    INLAY_SIMD_UNROLL
    for (int e = 0; e < tile_rows * Vectors; ++e) action(rows[e / Vectors][e % Vectors]);
  }

  template <bool Subtracts>
  INLAY_SIMD_INLINE void add_real_multiples(int first, const char* factors, Index stride,
                                            const Row& x) {
    INLAY_SIMD_UNROLL
    for (int i = first; i < tile_rows; ++i) {
      Vector factor = Simd::broadcast(Simd::load_scalar(factors + i * stride));
      if (Subtracts) Simd::keep_in_register(factor);  // or the scalar is negated, and then shuffled
      INLAY_SIMD_UNROLL
      for (int v = 0; v < Vectors; ++v)
        rows[i][v] = Simd::fma(x[v], Subtracts ? -factor : factor, rows[i][v]);
    }
  }

  /// The loop needs every register. Without the hints, GCC spills an accumulator in it.
  INLAY_SIMD_INLINE void accumulate(Coefficients a, const char* x, Index x_stride, Index depth) {
#if defined(__clang__) || __GNUC__ >= 16  // GCC 12 ignores it on this loop, with a warning
    INLAY_SIMD_NO_UNROLL
#endif
    do {
      Row row;
      load_row(row, x);
      INLAY_SIMD_UNROLL
      for (Vector& factor : row) Simd::keep_in_register(factor);
      add_real_multiples<false>(0, a.data, a.row_stride, row);
      for_each_vector([](Vector& sum) { Simd::keep_in_register(sum); });
      a.data += a.col_stride;
      x += x_stride;
    } while (__builtin_expect_with_probability(--depth > 0, 1, 0.99));
  }
};

}  // namespace inlay::triangular
