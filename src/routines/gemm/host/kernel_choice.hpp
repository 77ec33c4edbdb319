#pragma once

// Chooses the outer-product or dot-product microkernel, and whether to transpose the problem.

#include "inlay/problem.hpp"
#include "routines/gemm/host/kernel_set.hpp"

namespace inlay::host {

/// The extents of a problem or its transpose, and each operand's unit-stride dimension.
struct Shape {
  Index m, n, k, batch_count;
  Index a_span, b_span;  ///< The stride along k, times k
  bool a_m_major, a_k_major, b_k_major, c_m_major;
  bool a_dense, b_dense;  ///< No padding; for B, in row-major order
  bool is_triangle;       ///< Whether only a triangle of C is computed

  [[gnu::always_inline]] Shape(const Problem& p, bool transposed) {
    const Index a_m_stride = transposed ? p.b.col_stride : p.a.row_stride;
    const Index b_n_stride = transposed ? p.a.row_stride : p.b.col_stride;
    const Index a_k_stride = transposed ? p.b.row_stride : p.a.col_stride;
    const Index b_k_stride = transposed ? p.a.col_stride : p.b.row_stride;
    m = transposed ? p.n() : p.m();
    n = transposed ? p.m() : p.n();
    k = p.k();
    batch_count = p.batch();
    a_span = k * a_k_stride;
    b_span = k * b_k_stride;
    a_m_major = m == 1 || a_m_stride == 1;
    a_k_major = k <= 1 || a_k_stride == 1;
    b_k_major = k <= 1 || b_k_stride == 1;
    a_dense = a_k_major ? a_m_stride == k : a_m_major && a_k_stride == m;
    b_dense = b_n_stride == 1 && b_k_stride == n;
    c_m_major = m == 1 || (transposed ? p.c.col_stride : p.c.row_stride) == 1;
    is_triangle = p.part != Part::full;
  }

  /// Whether the kernel accesses B and C, and if `dot` also A, without packing.
  bool needs_no_packing(bool dot) const { return c_m_major && (!dot || (a_k_major && b_k_major)); }
};

inline Index count_vectors(Index count, const KernelSet& kernels) {
  return (count + kernels.lanes - 1) >> __builtin_ctz(kernels.lanes);
}

struct KernelChoice {
  bool transposed;
  bool dot;
  double cycles;  ///< For one item, on one core, with the operands in cache
};

KernelChoice choose_kernel(const Problem& problem, const KernelSet& kernels);

}  // namespace inlay::host
