#pragma once

// trsm and trmm for a few columns of b, one at a time. The triangle is read in place, in vectors
// along its contiguous dimension. The linkage rule of arch/simd.hpp applies.

#include "routines/triangular/host/elements.hpp"
#include "routines/triangular/host/kernels.hpp"

namespace inlay::triangular {

template <class Element>
class ColumnKernel {
 public:
  static void run(const LowerBlock& block, char* scratch) {
    // x has the direction of a in memory, so that vectors of both are loaded alike.
    const bool is_reversed = block.a_row_stride + block.a_col_stride < 0;
    const Index x_stride = is_reversed ? -element_bytes : element_bytes;
    char* const x = scratch + (is_reversed ? block.order - 1 : 0) * element_bytes;
    const ColumnKernel kernel{block, x, x_stride};
    const bool applies_alpha = block.alpha[0] != 1 || block.alpha[1] != 0;
    const Number alpha{static_cast<Real>(block.alpha[0]), static_cast<Real>(block.alpha[1])};

    // conj(a) x = b is a conj(x) = conj(b).
    for (Index j = 0; j < block.column_count; ++j) {
      char* const b = block.b + j * block.b_col_stride;
      for (Index i = 0; i < block.order; ++i) {
        Number value = Number::load(b + i * block.b_row_stride);
        if (applies_alpha && block.is_solve) value = value * alpha;
        (block.conjugates_a ? value.conjugate() : value).store(x + i * x_stride);
      }
      block.is_solve ? kernel.template run_steps<true>() : kernel.template run_steps<false>();
      for (Index i = 0; i < block.order; ++i) {
        Number value = Number::load(x + i * x_stride);
        if (block.conjugates_a) value = value.conjugate();
        if (applies_alpha && !block.is_solve) value = value * alpha;
        value.store(b + i * block.b_row_stride);
      }
    }
  }

 private:
  using Real = typename Element::Real;
  using Number = typename Element::Number;
  using Simd = typename Element::Simd;
  using Vector = typename Element::Vector;
  static constexpr bool is_complex = Element::is_complex;
  static constexpr Index element_bytes = Element::bytes;

  /// The rows or columns of a that are read together, as concurrent streams.
  static constexpr int width = is_complex ? 4 : 8;

  ColumnKernel(const LowerBlock& block, char* x, Index x_stride)
      : block_(block), x_(x), x_stride_(x_stride) {}

  template <bool Subtracts>
  INLAY_SIMD_INLINE static Number add(Number x, Number y) {
    return Subtracts ? x - y : x + y;
  }

  INLAY_SIMD_INLINE static Number divide(Number x, Number divisor) {
    const auto reciprocal = Element::invert(divisor);
    return (reciprocal.scale == 1 ? x : x * reciprocal.scale) * reciprocal.value;
  }

  /// trsm runs top down and trmm bottom up. The partial block has no rectangle.
  template <bool IsSolve>
  [[gnu::noinline]] void run_steps() const {
    const bool has_contiguous_columns = block_.a_row_stride == x_stride_;
    const Index order = block_.order, step_count = (order + width - 1) / width;
    const Index offset = has_contiguous_columns ? 0 : order - step_count * width;
    for (Index step = 0; step < step_count; ++step) {
      const Index start = offset + (IsSolve ? step : step_count - 1 - step) * width;
      const Index first = start < 0 ? 0 : start,
                  end = start + width < order ? start + width : order;
      const bool starts_with_triangle = IsSolve == has_contiguous_columns;
      if (starts_with_triangle) apply_triangle<IsSolve>(first, end - first);
      if (has_contiguous_columns && end < order) update_rows_below<IsSolve>(first);
      if (!has_contiguous_columns && first > 0) update_from_rows_above<IsSolve>(first);
      if (!starts_with_triangle) apply_triangle<IsSolve>(first, end - first);
    }
  }

  template <bool IsSolve>
  [[gnu::noinline]] void apply_triangle(Index first, Index count) const {
    const Index row_stride = block_.a_row_stride, col_stride = block_.a_col_stride;
    const Index x_stride = x_stride_;
    const bool has_unit_diagonal = block_.has_unit_diagonal;
    const char* row = block_.a + first * (row_stride + col_stride);
    char* x = x_ + first * x_stride;
    Number factors[width];
    INLAY_SIMD_UNROLL
    for (int i = 0; i < width; ++i, row += row_stride, x += x_stride) {
      if (i == count) break;
      Number value = factors[i] = Number::load(x);
      if (!IsSolve && !has_unit_diagonal) value = value * Number::load(row + i * col_stride);
      INLAY_SIMD_UNROLL
      for (int j = 0; j < i; ++j)
        value = add<IsSolve>(value, factors[j] * Number::load(row + j * col_stride));
      if (IsSolve && !has_unit_diagonal) value = divide(value, Number::load(row + i * col_stride));
      if (IsSolve) factors[i] = value;
      value.store(x);
    }
  }

  /// Calls `body(byte offset, mask...)` for each vector of `count` contiguous elements. Only a
  /// partial vector has a mask.
  template <class Body>
  INLAY_SIMD_INLINE static void for_each_vector(Index count, const Body& body) {
    const Index end = count * element_bytes;
    Index offset = 0;
    INLAY_SIMD_NO_UNROLL
    for (; offset + Simd::bytes <= end; offset += Simd::bytes) body(offset);
    if (offset < end) body(offset, Simd::make_mask((end - offset) / sizeof(Real)));
  }

  /// The index in [first, end) with the lowest address.
  INLAY_SIMD_INLINE Index get_lowest_index(Index first, Index end) const {
    return x_stride_ < 0 ? end - 1 : first;
  }

  template <bool Subtracts>
  INLAY_SIMD_INLINE void update_rows_below(Index first) const {
    const Index col_stride = block_.a_col_stride, count = block_.order - first - width;
    const Index row = get_lowest_index(first + width, block_.order);
    const char* const a = block_.a + row * x_stride_ + first * col_stride;
    char* const x = x_ + row * x_stride_;
    Vector real_factors[width], imag_factors[width];
    INLAY_SIMD_UNROLL
    for (int j = 0; j < width; ++j) {
      const Number factor = Number::load(x_ + (first + j) * x_stride_);
      real_factors[j] = Simd::broadcast(factor.real);
      imag_factors[j] = Simd::alternate(factor.imag, -factor.imag);
    }
    const auto update = [&](Index offset, auto... mask) __attribute__((always_inline)) {
      Vector sum{}, swapped_sum{};
      INLAY_SIMD_UNROLL
      for (int j = 0; j < width; ++j) {
        Vector column = Simd::load(a + j * col_stride + offset, mask...);
        ((column = Simd::pad(column, mask)), ...);
        sum = Simd::fma(column, real_factors[j], sum);
        if (is_complex) swapped_sum = Simd::fma(column, imag_factors[j], swapped_sum);
      }
      if (is_complex) sum += Simd::swap_pairs(swapped_sum);
      const Vector value = Simd::load(x + offset, mask...);
      Simd::store(x + offset, Subtracts ? value - sum : value + sum, mask...);
    };
    for_each_vector(count, update);
  }

  template <bool Subtracts>
  INLAY_SIMD_INLINE void update_from_rows_above(Index first) const {
    const Index row_stride = block_.a_row_stride, col = get_lowest_index(0, first);
    const char* const a = block_.a + first * row_stride + col * x_stride_;
    const char* const x = x_ + col * x_stride_;
    Vector sums[width]{}, swapped_sums[width]{};
    const auto accumulate = [&](Index offset, auto... mask) __attribute__((always_inline)) {
      const Vector factor = Simd::load(x + offset, mask...);
      INLAY_SIMD_UNROLL
      for (int i = 0; i < width; ++i) {
        const Vector row = Simd::load(a + i * row_stride + offset, mask...);
        sums[i] = Simd::fma(row, factor, sums[i]);
        if (is_complex) swapped_sums[i] = Simd::fma(row, Simd::swap_pairs(factor), swapped_sums[i]);
      }
    };
    for_each_vector(first, accumulate);
    INLAY_SIMD_UNROLL
    for (int i = 0; i < width; ++i) {
      const Number sum = is_complex ? Number{sum_lanes(sums[i] * Simd::alternate(1, -1)),
                                             sum_lanes(swapped_sums[i])}
                                    : Number{sum_lanes(sums[i]), 0};
      char* const address = x_ + (first + i) * x_stride_;
      add<Subtracts>(Number::load(address), sum).store(address);
    }
  }

  template <int Group = Simd::lanes / 2>
  INLAY_SIMD_INLINE static Real sum_lanes(Vector x) {
    if constexpr (Group == 0) {
      return x[0];
    } else {
      return sum_lanes<Group / 2>(Simd::template interleave<Group, 0>(x, Vector{}) +
                                  Simd::template interleave<Group, 1>(x, Vector{}));
    }
  }

  const LowerBlock block_;
  char* const x_;
  const Index x_stride_;
};

}  // namespace inlay::triangular
