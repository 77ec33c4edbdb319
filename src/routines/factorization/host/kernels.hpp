#pragma once

// The interface between the planners of the host factorizations, which are compiled once, and their
// kernels, which are compiled for each instruction set. It is plain data: see arch/simd.hpp. All
// strides are in bytes.

#include "inlay/detail/integer.hpp"

namespace inlay::factorization {

/// The columns that the kernels eliminate together.
inline constexpr int block_width = 4;

struct HostMatrix {
  char* data;
  Index row_stride, col_stride;
  Index rows, cols;
};

/// Element i is the index, from 1, of the row that is swapped with row i.
struct HostPivots {
  int* data;     ///< Null if there is no pivoting
  Index stride;  ///< In elements
};

/// The kernels of one element type. A factorization returns 0, or the index, from 1, of the column
/// at which it first failed. Its scratch is aligned to a cache line.
struct HostKernels {
  Index (*get_cholesky_scratch_bytes)(Index order);
  Index (*factor_cholesky)(const HostMatrix& lower, char* scratch);

  /// The panel is not wider than tall. `offset` is added to each pivot. Without
  /// scratch it is factored in place, in scalar code.
  Index (*get_lu_scratch_bytes)(Index row_count, Index column_count);
  Index (*factor_lu)(const HostMatrix& panel, HostPivots pivots, Index offset, char* scratch);

  /// Applies `count` pivots, from index `first` in steps of `direction`, which is 1 or -1. A pivot
  /// outside x swaps nothing.
  void (*swap_rows)(const HostMatrix& x, HostPivots pivots, Index first, Index count,
                    Index direction);
};

/// `type_index` is an index into `blas_types`.
template <class Isa>
const HostKernels& get_host_kernels(int type_index);

}  // namespace inlay::factorization
