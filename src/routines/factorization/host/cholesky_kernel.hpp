#pragma once

// Left-looking Cholesky factorization of a matrix that fits in L2. The linkage rule of
// arch/simd.hpp applies.

#include "routines/factorization/host/padded_panel.hpp"

namespace inlay::factorization {

template <class Element>
class CholeskyKernel {
 public:
  static Index get_scratch_bytes(Index order) { return order * Panel::get_stride(order); }

  static Index factor(const HostMatrix& lower, char* scratch) {
    const Index order = lower.rows, first_block = Panel::get_first_block(order);
    const Panel panel(scratch, order, first_block);
    const Index stride = panel.get_column_stride();
    transfer<false>(lower, panel);
    Index info = 0;
    for (Index block = first_block; block < order; block += block_width) {
      if (block > 0) panel.update_block(block, block, panel.at(block, 0), stride, true);
      Real reciprocals[block_width]{};
      info = factor_diagonal_block(panel, block, reciprocals);
      if (info != 0) break;
      panel.template solve_block<true>(block + block_width, block, panel.at(block, block), stride,
                                       reciprocals);
    }
    transfer<true>(lower, panel);
    return info;
  }

 private:
  using Panel = PaddedPanel<Element>;
  using Real = typename Element::Real;
  using Number = typename Element::Number;

  template <bool Stores>
  static void transfer(const HostMatrix lower, const Panel panel) {
    for (Index block = Panel::get_first_block(lower.rows); block < lower.rows;
         block += block_width) {
      const Index end = block + block_width;
      panel.template transfer<Stores>(lower, end, block < 0 ? 0 : block, end);
      char* const corner = lower.data + block * (lower.row_stride + lower.col_stride);
      INLAY_SIMD_UNROLL
      for (int j = 0; j < block_width; ++j) {
        if (block + j < 0) continue;
        INLAY_SIMD_UNROLL
        for (int i = Stores ? j : 0; i < block_width; ++i) {
          char* const element = corner + i * lower.row_stride + j * lower.col_stride;
          char* const copy = panel.at(block + i, block + j);
          if (Stores) {
            Number::load(copy).store(element);
          } else {
            // The imaginary part of the diagonal is not read.
            (i < j    ? Number{}
             : i == j ? Number{Element::Simd::load_scalar(element), 0}
                      : Number::load(element))
                .store(copy);
          }
        }
      }
    }
  }

  /// The updates use a(i, j) / d conj(a(k, j)) in place of l(i, j) conj(l(k, j)), which takes the
  /// square root off the critical path, unless the pivot d is close to underflow or overflow.
  INLAY_SIMD_INLINE static Index factor_diagonal_block(const Panel panel, Index block,
                                                       Real (&reciprocals)[block_width]) {
    constexpr Real limit = Element::max_invertible;
    Number left[block_width][block_width]{}, right[block_width][block_width]{};
    INLAY_SIMD_UNROLL
    for (int j = 0; j < block_width; ++j) {
      if (block + j < 0) continue;
      Real pivot{};
      INLAY_SIMD_UNROLL
      for (int i = j; i < block_width; ++i) {
        char* const element = panel.at(block + i, block + j);
        Number value = Number::load(element);
        INLAY_SIMD_UNROLL
        for (int k = 0; k < j; ++k) value = value - left[i][k] * right[j][k].conjugate();
        if (i == j) {
          pivot = value.real;
          const bool is_positive = __builtin_isgreater(pivot, Real{0});
          const Real root = is_positive ? get_square_root(pivot) : pivot;
          Number{root, 0}.store(element);
          if (!is_positive) return block + j + 1;
          reciprocals[j] = 1 / root;  // of a square root, and so in range
          continue;
        }
        const Number l = value * reciprocals[j];
        l.store(element);
        left[i][j] = right[i][j] = l;
        if (pivot > 1 / limit && pivot < limit) [[likely]] {
          left[i][j] = value * (1 / pivot);
          right[i][j] = value;
        }
      }
    }
    return 0;
  }

  INLAY_SIMD_INLINE static Real get_square_root(Real x) {
    if constexpr (sizeof(Real) == 4) return __builtin_sqrtf(x);
    return __builtin_sqrt(x);
  }
};

}  // namespace inlay::factorization
