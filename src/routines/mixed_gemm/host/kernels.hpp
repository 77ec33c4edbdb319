#pragma once

// The host's kernels that read floats and compute in double.

#include "routines/gemm/host/kernel_set.hpp"

namespace inlay::host {

/// sums = A x, for `rows` x `depth` floats, whose rows or columns are `stride` elements apart.
struct GemvBlock {
  const float* a;
  Index stride;
  Index rows, depth;
  const double* x;
  double* sums;
};

using GemvKernel = void (*)(const GemvBlock& block);

struct WideningKernels {
  Pack pack;  ///< For GEMM, which then runs the microkernels of double

  /// Packing would take longer than a gemv, so these widen A in registers.
  GemvKernel column_major_gemv, row_major_gemv;
};

template <class Isa>
WideningKernels get_widening_kernels();

}  // namespace inlay::host
