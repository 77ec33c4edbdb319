#pragma once

#include "inlay/problem.hpp"
#include "inlay/syrk.hpp"

namespace inlay {

/// The GEMM whose triangle is the result, but for herk's rule on the diagonal.
inline Problem to_triangle_product(const SyrkProblem& problem) {
  Matrix b = problem.a.transposed();
  b.conjugate = is_complex(b.type) && b.conjugate != problem.is_hermitian;
  return {problem.caller, problem.a, b,       problem.c, problem.alpha,
          problem.beta,   false,     nullptr, false,     problem.part};
}

/// Queues zeros for the imaginary parts of the diagonal of the complex matrix `c`.
void make_diagonal_real(const Space& space, const Matrix& c);

/// Calls `update_c`, which runs the product of `call`, and applies herk's rule.
template <class Update>
void run_with_diagonal_rule(const BasicCall<SyrkProblem>& call, const Update& update_c) {
  const SyrkProblem& problem = call.problem;
  const bool applies = problem.is_hermitian && is_complex(problem.c.type);
  if (applies && !problem.beta.is(0)) make_diagonal_real(call.space, problem.c);
  update_c();
  if (applies) make_diagonal_real(call.space, problem.c);
}

}  // namespace inlay
