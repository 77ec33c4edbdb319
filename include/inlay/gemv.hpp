#pragma once

#include "inlay/gemm.hpp"

namespace inlay {
namespace detail {

/// Applies the transpose and checks the extents.
Problem gemv_problem(const char* caller, const char* trans, Scalar alpha, const Matrix& a,
                     const Matrix& x, Scalar beta, const Matrix& y);

}  // namespace detail

template <class ExecutionSpace, class A, class X, class Y>
concept GemvArguments = InputView<A, ExecutionSpace, 2> && InputView<X, ExecutionSpace, 1> &&
                        OutputView<Y, ExecutionSpace, 1> &&
                        (HaveProductTypes<A, X, Y> || HaveMixedProductTypes<A, X, Y>);

/// Describes y = alpha op(A) x + beta y, as a GEMM with one column, for `run` and `explain`.
template <class A, class X, class Y>
detail::ProductOf<A, X, Y> gemv_problem(const char* trans, const detail::Factor<Y>& alpha,
                                        const A& a, const X& x, const detail::Factor<Y>& beta,
                                        const Y& y, const char* caller = "inlay::gemv") {
  return detail::ProductOf<A, X, Y>(detail::gemv_problem(
      caller, trans, scalar_of(alpha), matrix_of(a), matrix_of(x), scalar_of(beta), matrix_of(y)));
}

/// y = alpha op(A) x + beta y on `space`, where op is "N", "T", or "C" or "H".
template <class ExecutionSpace, class A, class X, class Y>
  requires GemvArguments<ExecutionSpace, A, X, Y>
void gemv(const ExecutionSpace& space, const char* trans, const detail::Factor<Y>& alpha,
          const A& a, const X& x, const detail::Factor<Y>& beta, const Y& y) {
  run(space_of(space), gemv_problem(trans, alpha, a, x, beta, y));
}

template <class A, class X, class Y>
  requires GemvArguments<typename A::execution_space, A, X, Y>
void gemv(const char* trans, const detail::Factor<Y>& alpha, const A& a, const X& x,
          const detail::Factor<Y>& beta, const Y& y) {
  inlay::gemv(typename A::execution_space(), trans, alpha, a, x, beta, y);
}

}  // namespace inlay
