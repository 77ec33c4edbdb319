#pragma once

// The form in which the kernels take every routine of this directory. It does not depend on Kokkos.

#include "inlay/matrix.hpp"
#include "routines/update/formulas.hpp"

namespace inlay {

struct UpdateProblem;
struct RotationProblem;
struct RankUpdateProblem;

namespace elementwise {

/// An input or output with an element for each (i, j). A stride of zero broadcasts a vector or a
/// scalar.
struct Array {
  alignas(16) char constant[16];  ///< The value of every element, if `data` is null
  char* data;
  Index row_stride, col_stride;  ///< In bytes
  bool is_real;                  ///< Whether it has only the real parts of complex elements
};

/// outputs(i, j) = formula(inputs(i, j)) for each (i, j) in `part`. The contiguous axis of the
/// first output is i. An input is either identical to an output, or disjoint from it.
struct Loop {
  static constexpr int max_input_count = 7;

  Index rows, cols;
  Index diagonal;  ///< The row of the diagonal element of column 0; not 0 in a block of a triangle
  Formula formula;
  Part part;
  bool conjugates;         ///< Whether the second factor of each plain product is conjugated
  bool has_real_diagonal;  ///< Whether the imaginary parts of the diagonal keep their values
  int input_count, array_count;
  Array arrays[max_input_count + 1];  ///< The inputs, and then the outputs
};

/// The block of at most `rows` x `cols` elements that starts at (i, j).
Loop get_block(const Loop& loop, Index i, Index j, Index rows, Index cols);

/// Each takes a simplified problem. That of a rank update must have a nonzero alpha.
Loop make_loop(const UpdateProblem& problem);
Loop make_loop(const RotationProblem& problem);
Loop make_loop(const RankUpdateProblem& problem);

}  // namespace elementwise
}  // namespace inlay
