#pragma once

// Crout's LU factorization of a panel, with partial pivoting. Each step completes a block of
// columns of L and then a block of rows of U. Both vectorize along their long dimension, because U
// is also kept transposed. The linkage rule of arch/simd.hpp applies.

#include "routines/factorization/host/padded_panel.hpp"
#include "routines/factorization/host/pivot_search.hpp"
#include "routines/factorization/host/row_swap_kernel.hpp"

namespace inlay::factorization {

template <class Element>
class LuKernel {
 public:
  static Index get_scratch_bytes(Index row_count, Index column_count) {
    return column_count * (Panel::get_stride(row_count) + Panel::get_stride(column_count));
  }

  static Index factor(const HostMatrix& matrix, HostPivots pivots, Index offset, char* scratch) {
    if (scratch == nullptr) return factor_in_place(matrix, pivots, offset);
    const Index cols = matrix.cols, first_block = Panel::get_first_block(cols);
    const Panel a(scratch, matrix.rows, first_block);
    const Index a_stride = a.get_column_stride();
    const Panel transposed_u(scratch + cols * a_stride, cols, first_block);
    const HostMatrix transposed_a{a.at(0, 0), a_stride, Element::bytes, cols, cols};
    LuKernel kernel(a, cols, pivots, offset);

    a.template transfer<false>(matrix, 0, 0, cols);
    for (Index block = first_block;; block += block_width) {
      const Index first = block < 0 ? 0 : block, end = block + block_width;
      if (block > 0) {
        a.update_block(block, block, transposed_u.at(block, 0), transposed_u.get_column_stride(),
                       false);
      }
      kernel.template factor_columns<0>(block, kernel.find_pivot(first));
      if (end == cols) break;
      transposed_u.template transfer<false>(transposed_a, end, first, end);
      if (block > 0) transposed_u.update_block(end, block, a.at(block, 0), a_stride, false);
      transposed_u.template solve_block<false>(end, block, a.at(block, block), a_stride, nullptr);
      transposed_u.template transfer<true>(transposed_a, end, first, end);
    }
    a.template transfer<true>(matrix, 0, 0, cols);
    return kernel.info_;
  }

 private:
  using Panel = PaddedPanel<Element>;
  using Search = PivotSearch<Element>;
  using Swaps = RowSwapKernel<Element>;
  using Simd = typename Element::Simd;
  using Vector = typename Element::Vector;
  using Bits = typename Element::Bits;
  using Number = typename Element::Number;

  LuKernel(Panel a, Index column_count, HostPivots pivots, Index offset)
      : a_(a), column_count_(column_count), pivots_(pivots), offset_(offset) {}

  [[gnu::cold]] static Index factor_in_place(const HostMatrix& a, HostPivots pivots, Index offset) {
    const auto at = [&](Index i, Index j) { return a.data + i * a.row_stride + j * a.col_stride; };
    Index info = 0;
    for (Index j = 0; j < a.cols; ++j) {
      if (pivots.data != nullptr) {
        Index pivot_row = j;
        for (Index i = j + 1; i < a.rows; ++i) {
          if (Number::load(at(i, j)).get_one_norm() > Number::load(at(pivot_row, j)).get_one_norm())
            pivot_row = i;
        }
        pivots.data[j * pivots.stride] = static_cast<int>(offset + pivot_row + 1);
        for (Index c = 0; c < a.cols; ++c) Swaps::swap_elements(at(j, c), at(pivot_row, c));
      }
      const auto reciprocal = invert_pivot(Number::load(at(j, j)), j, info);
      for (Index i = j + 1; i < a.rows; ++i) {
        const Number multiplier = Number::load(at(i, j)) * reciprocal.scale * reciprocal.value;
        multiplier.store(at(i, j));
        for (Index c = j + 1; c < a.cols; ++c)
          (Number::load(at(i, c)) - multiplier * Number::load(at(j, c))).store(at(i, c));
      }
    }
    return info;
  }

  /// As in LAPACK, a zero pivot in column j sets `info` and leaves its column unscaled.
  INLAY_SIMD_INLINE static typename Element::Reciprocal invert_pivot(Number pivot, Index j,
                                                                     Index& info) {
    if (pivot.real != 0 || pivot.imag != 0) return Element::invert(pivot);
    if (info == 0) info = j + 1;
    return {{1, 0}, 1};
  }

  INLAY_SIMD_INLINE Index find_pivot(Index j) const {
    if (pivots_.data == nullptr) return j;
    Search search(j, j);
    const char* x = a_.at(j, j);
    INLAY_SIMD_NO_UNROLL
    for (Index count = a_.count_vectors_from(j); count > 0; --count, x += Simd::bytes)
      search.add_vector(Simd::load(x));
    return search.get_row();
  }

  INLAY_SIMD_INLINE void swap_rows(Index i, Index pivot_row) const {
    const Index stride = a_.get_column_stride(), distance = (pivot_row - i) * Element::bytes;
    char* x = a_.at(i, 0);
    _Pragma("GCC unroll 4") for (Index j = column_count_; j > 0; --j, x += stride)
        Swaps::swap_elements(x, x + distance);
  }

  /// Eliminates the columns of a block from index `Step` on. `pivot_row` is that of the first.
  template <int Step>
  INLAY_SIMD_INLINE void factor_columns(Index block, Index pivot_row) {
    if constexpr (Step < block_width) {
      if (block + Step >= 0) pivot_row = eliminate_column<Step>(block, pivot_row);
      factor_columns<Step + 1>(block, pivot_row);
    }
  }

  /// One pass scales the column, updates the rest of the block and finds the next pivot.
  template <int Step>
  INLAY_SIMD_INLINE Index eliminate_column(Index block, Index pivot_row) {
    constexpr int width = block_width - Step;
    const Index j = block + Step, stride = a_.get_column_stride();
    Number u[width];
    INLAY_SIMD_UNROLL
    for (int c = 0; c < width; ++c) u[c] = Number::load(a_.at(pivot_row, j + c));
    const auto reciprocal = invert_pivot(u[0], j, info_);
    if (pivots_.data != nullptr) {
      pivots_.data[j * pivots_.stride] = static_cast<int>(offset_ + pivot_row + 1);
      swap_rows(j, pivot_row);
    }

    // The vectors are those of the previous pass, so that its stores are forwarded. The first one
    // may start above row j + 1.
    constexpr int skipped_lanes = (Step + 1) % Element::lanes;
    const Index row = j + 1 - skipped_lanes;
    Search search(row, j + 1);
    const auto eliminate = [&](char* x, auto... is_below) __attribute__((always_inline)) {
      Vector multipliers;
      INLAY_SIMD_UNROLL
      for (int c = 0; c < width; ++c, x += stride) {
        const Vector loaded = Simd::load(x);
        auto value = Vector((Bits(loaded) & ... & is_below));
        if (c == 0) {
          if (reciprocal.scale != 1) [[unlikely]]
            value *= reciprocal.scale;
          value = multipliers = Element::multiply(value, reciprocal.value);
        } else {
          value = Element::subtract_product(value, multipliers, u[c]);
        }
        if (c == 1) search.add_vector(value);
        ((value = is_below ? value : loaded), ...);
        Simd::store(x, value);
      }
    };
    char* x = a_.at(row, j);
    Index count = a_.count_vectors_from(row);
    if (skipped_lanes > 0) {
      eliminate(x, Search::select_from(skipped_lanes));
      x += Simd::bytes;
      --count;
    }
    INLAY_SIMD_NO_UNROLL
    for (; count > 0; --count, x += Simd::bytes) eliminate(x);
    return width > 1 && pivots_.data != nullptr ? search.get_row() : j + 1;
  }

  const Panel a_;
  const Index column_count_;
  const HostPivots pivots_;
  const Index offset_;
  Index info_ = 0;
};

}  // namespace inlay::factorization
