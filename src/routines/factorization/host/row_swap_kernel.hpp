#pragma once

// LAPACK's laswp. The linkage rule of arch/simd.hpp applies.

#include "arch/simd_narrow.hpp"
#include "routines/factorization/host/kernels.hpp"

namespace inlay::factorization {

template <class Element>
class RowSwapKernel {
 public:
  static void swap_rows(const HostMatrix& matrix, HostPivots pivots, Index first, Index count,
                        Index direction) {
    const HostMatrix x = matrix;
    const auto for_each_swap = [&](char* columns, const auto& swap) __attribute__((always_inline)) {
      INLAY_SIMD_NO_UNROLL
      for (Index i = first; i != first + count * direction; i += direction) {
        const Index other = Index{pivots.data[i * pivots.stride]} - 1;
        if (other == i || other < 0 || other >= x.rows) continue;
        swap(columns + i * x.row_stride, columns + other * x.row_stride);
      }
    };
    if (x.col_stride < x.row_stride) {
      return for_each_swap(x.data, [&](char* row, char* other) { swap_long_rows(x, row, other); });
    }

    // A few columns stay in cache for all the swaps, which prefetch their rows in the next ones.
    Index j = 0;
    for (; j + group_width <= x.cols; j += group_width) {
      for_each_swap(x.data + j * x.col_stride, [&](char* row, char* other) {
        INLAY_SIMD_UNROLL
        for (int c = 0; c < group_width; ++c, row += x.col_stride, other += x.col_stride) {
          Element::Simd::prefetch(other + group_width * x.col_stride);
          swap_elements(row, other);
        }
      });
    }
    for (; j < x.cols; ++j)
      for_each_swap(x.data + j * x.col_stride,
                    [](char* row, char* other) { swap_elements(row, other); });
  }

  INLAY_SIMD_INLINE static void swap_elements(char* x, char* y) {
    swap_bytes<Element::bytes>(x, y);
  }

 private:
  template <int Bytes>
  INLAY_SIMD_INLINE static void swap_bytes(char* x, char* y) {
    using Word = std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>;
    std::conditional_t<Bytes <= 8, Word, typename arch::Lanes<Word, Bytes>::Vector> saved_x,
        saved_y;
    __builtin_memcpy(&saved_x, x, Bytes);
    __builtin_memcpy(&saved_y, y, Bytes);
    __builtin_memcpy(x, &saved_y, Bytes);
    __builtin_memcpy(y, &saved_x, Bytes);
  }

  /// With a stride that is a power of two, the lines of more columns would exceed the ways of L1.
  static constexpr int group_width = 2;

  static void swap_long_rows(const HostMatrix& x, char* row, char* other) {
    Index j = 0;
    if (x.col_stride == Element::bytes) {
      for (; j + Element::lanes <= x.cols; j += Element::lanes)
        swap_bytes<Element::vector_bytes>(row + j * Element::bytes, other + j * Element::bytes);
    }
    INLAY_SIMD_NO_UNROLL
    for (; j < x.cols; ++j) swap_elements(row + j * x.col_stride, other + j * x.col_stride);
  }
};

}  // namespace inlay::factorization
