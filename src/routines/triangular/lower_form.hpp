#pragma once

// An upper triangle with its rows and columns in reverse order is a lower one. Negative strides
// express that, so the kernels have code for lower triangles only.

#include "inlay/collective/number.hpp"
#include "inlay/triangular.hpp"

namespace inlay::triangular {

template <class T>
Strided<T> reverse_rows(Strided<T> x) {
  x.data += (x.rows - 1) * x.row_stride;
  x.row_stride = -x.row_stride;
  return x;
}

template <class T>
Strided<T> get_lower_triangle(const Matrix& a, Part part) {
  return is_lower(part) ? a.as<T>()
                        : reverse_rows(reverse_rows(a.as<T>()).transposed()).transposed();
}

/// A TriangularProblem with a nonzero alpha, as a kernel sees it.
template <class T>
struct LowerForm {
  Strided<const T> a;
  Strided<T> b;
  T alpha;
  bool has_alpha;  ///< Multiplying by a complex 1 would turn an infinity into NaN
  bool is_unit;
  bool is_solve;
  bool is_a_row_major;

  explicit LowerForm(const TriangularProblem& problem)
      : a(get_lower_triangle<const T>(problem.a, problem.part)),
        b(is_lower(problem.part) ? problem.b.as<T>() : reverse_rows(problem.b.as<T>())),
        alpha(kernels::from_scalar<T>(problem.alpha)),
        has_alpha(!problem.alpha.is(1)),
        is_unit(has_unit_diagonal(problem.part)),
        is_solve(problem.is_solve()),
        is_a_row_major(problem.a.row_major()) {}
};

}  // namespace inlay::triangular
