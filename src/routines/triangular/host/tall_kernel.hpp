#pragma once

// trsm and trmm of a small real triangle and very many columns, with alpha = 1, or -1 for trmm.
// Every row of b has two vectors in registers, and the triangle is broadcast beforehand, so that
// its elements take no shuffles. The linkage rule of arch/simd.hpp applies.

#include "routines/triangular/host/elements.hpp"
#include "routines/triangular/host/kernels.hpp"

namespace inlay::triangular {

/// A range of columns of b, or a copy of it, with contiguous rows of whole vectors.
struct ColumnRange {
  char* data;
  Index row_stride;
  Index vector_count;

  /// What the work on the first vector of the first row prefetches.
  const char* prefetch_address;
  Index prefetch_row_stride, prefetch_vector_stride;
};

template <class Element>
class TallKernel {
 public:
  /// Stores the triangle by columns, one vector for each element, padded at the top and left to a
  /// multiple of 4. For trsm it has the `reciprocals` on its diagonal and is negated below. For
  /// trmm it includes the sign of alpha.
  static void broadcast_triangle(const LowerBlock& block,
                                 const typename Element::Reciprocal* reciprocals, char* triangle) {
    const Index order = block.order, padded_order = (order + 3) / 4 * 4;
    triangle += (padded_order * (padded_order + 1) - order * (order + 1)) / 2 * Simd::bytes;
    for (Index j = 0; j < order; ++j) {
      INLAY_SIMD_NO_UNROLL
      for (Index i = j; i < order; ++i, triangle += Simd::bytes) {
        Real value = 1;
        if (i > j || !block.has_unit_diagonal)
          value = Simd::load_scalar(block.a + i * block.a_row_stride + j * block.a_col_stride);
        if (block.is_solve ? i > j : block.alpha[0] == -1) value = -value;
        if (block.is_solve && i == j && !block.has_unit_diagonal) value = reciprocals[j].value.real;
        Simd::store(triangle, Simd::broadcast(value));
      }
    }
  }

  INLAY_SIMD_INLINE static void run(const LowerBlock& block, const char* triangle,
                                    const ColumnRange& range) {
    const auto kernel =
        block.order <= 4
            ? (block.is_solve ? run_range<4, true> : run_range<4, false>)
            : (block.is_solve ? run_range<max_tall_order, true> : run_range<max_tall_order, false>);
    kernel(triangle, -block.order & 3, range);
  }

 private:
  using Real = typename Element::Real;
  using Simd = typename Element::Simd;
  using Vector = typename Element::Vector;

  /// The first `padding` rows, at most 3, do not exist. Two vectors hide the latency of the
  /// substitution. A last odd vector is computed twice. Taking the triangle by rows leaves a
  /// register for each factor, which both vectors use.
  template <int Order, bool IsSolve>
  static void run_range(const char* triangle, Index padding, const ColumnRange& given) {
    const ColumnRange range = given;
    const auto for_each_row = [&](const auto& action) __attribute__((always_inline)) {
      INLAY_SIMD_UNROLL
      for (int i = 0; i < Order; ++i) {
        if (i >= 3 || __builtin_expect(i >= padding, 1)) action(i);
      }
    };
    // Keeps the compiler from holding, and spilling, one address for each row.
    const auto advance = [](auto*& address, Index stride) __attribute__((always_inline)) {
      address += stride;
      asm("" : "+r"(address));
    };

    for (Index v = 0; v < range.vector_count; v += 2) {
      const Index second = v + 1 < range.vector_count ? Simd::bytes : 0;
      const char* next = range.prefetch_address + v * range.prefetch_vector_stride;
      char* address = range.data + v * Simd::bytes;
      Vector x[Order]{}, y[Order]{};
      for_each_row([&](int i) {
        INLAY_SIMD_UNROLL
        for (int offset = 0; offset < 2 * Simd::bytes; offset += 64) Simd::prefetch(next + offset);
        x[i] = Simd::load(address);
        y[i] = Simd::load(address + second);
        const auto load_factor = [&](int j) __attribute__((always_inline)) {
          Vector factor = Simd::load(triangle + (j * Order - j * (j + 1) / 2 + i) * Simd::bytes);
          Simd::keep_in_register(factor);
          return factor;
        };
        Vector first_sum = x[i], second_sum = y[i];
        const auto scale_sums = [&]() __attribute__((always_inline)) {
          const Vector factor = load_factor(i);
          first_sum *= factor;
          second_sum *= factor;
        };
        if (!IsSolve) scale_sums();
        INLAY_SIMD_UNROLL
        for (int j = 0; j < i; ++j) {
          if (j < 3 && __builtin_expect(j < padding, 0)) continue;
          const Vector factor = load_factor(j);
          first_sum = Simd::fma(x[j], factor, first_sum);
          second_sum = Simd::fma(y[j], factor, second_sum);
        }
        if (IsSolve) {
          scale_sums();
          x[i] = first_sum;
          y[i] = second_sum;
        }
        Simd::store(address, first_sum);
        Simd::store(address + second, second_sum);
        advance(address, range.row_stride);
        advance(next, range.prefetch_row_stride);
      });
    }
  }
};

}  // namespace inlay::triangular
