#pragma once

#include <cstring>

#include "inlay/matrix.hpp"

namespace inlay::mpi {

/// Copies between disjoint host matrices of equal type and extents, on the calling thread. Unlike
/// inlay::copy it does not lock an execution space instance, which a running GEMM holds.
inline void copy_on_host(const Matrix& source, const Matrix& destination) {
  const auto element_bytes = static_cast<Index>(size_of(source.type));
  const auto get_address = [&](const Matrix& x, Index i, Index j) {
    return static_cast<char*>(x.data) + (i * x.row_stride + j * x.col_stride) * element_bytes;
  };
  const Index run_length = source.row_stride == 1 && destination.row_stride == 1 ? source.rows : 1;
  for (Index j = 0; j < source.cols; ++j) {
    for (Index i = 0; i < source.rows; i += run_length) {
      std::memcpy(get_address(destination, i, j), get_address(source, i, j),
                  run_length * element_bytes);
    }
  }
}

}  // namespace inlay::mpi
