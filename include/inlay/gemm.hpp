#pragma once

#include "inlay/explain.hpp"
#include "inlay/mixed_problem.hpp"
#include "inlay/problem.hpp"

namespace inlay {
namespace detail {

/// Applies the transposes and checks the extents.
Problem gemm_problem(const char* caller, const char* trans_a, const char* trans_b, Scalar alpha,
                     const Matrix& a, const Matrix& b, Scalar beta, const Matrix& c);

}  // namespace detail

/// A, B and C have one element type, or A and B a 16-bit type and C float.
template <class A, class B, class C>
concept HaveProductTypes =
    HaveSameElementType<A, B> &&
    (HaveSameElementType<A, C> ||
     (sizeof(typename A::value_type) == 2 && std::is_same_v<float, typename C::value_type>));

/// A and B are float and C double, or A is real and B and C are complex in its precision.
template <class A, class B, class C>
concept HaveMixedProductTypes =
    HasServedElements<A> && HasServedElements<B> && HasServedElements<C> &&
    MixedProblem::accepts_types(type_of<typename A::value_type>, type_of<typename B::value_type>,
                                type_of<typename C::value_type>);

namespace detail {

/// The operation for Views of these types.
template <class A, class B, class C>
using ProductOf = std::conditional_t<HaveMixedProductTypes<A, B, C>, MixedProblem, Problem>;

}  // namespace detail

template <class ExecutionSpace, class A, class B, class C>
concept GemmArguments = InputView<A, ExecutionSpace, 2> && InputView<B, ExecutionSpace, 2> &&
                        OutputView<C, ExecutionSpace, 2> &&
                        (HaveProductTypes<A, B, C> || HaveMixedProductTypes<A, B, C>);

/// Describes C = alpha op(A) op(B) + beta C, for `run` and `explain`.
template <class A, class B, class C>
detail::ProductOf<A, B, C> gemm_problem(const char* trans_a, const char* trans_b,
                                        const detail::Factor<C>& alpha, const A& a, const B& b,
                                        const detail::Factor<C>& beta, const C& c,
                                        const char* caller = "inlay::gemm") {
  return detail::ProductOf<A, B, C>(detail::gemm_problem(caller, trans_a, trans_b, scalar_of(alpha),
                                                         matrix_of(a), matrix_of(b),
                                                         scalar_of(beta), matrix_of(c)));
}

/// C = alpha op(A) op(B) + beta C on `space`, where op is "N", "T" or "C".
template <class ExecutionSpace, class A, class B, class C>
  requires GemmArguments<ExecutionSpace, A, B, C>
void gemm(const ExecutionSpace& space, const char* trans_a, const char* trans_b,
          const detail::Factor<C>& alpha, const A& a, const B& b, const detail::Factor<C>& beta,
          const C& c) {
  run(space_of(space), gemm_problem(trans_a, trans_b, alpha, a, b, beta, c));
}

template <class A, class B, class C>
  requires GemmArguments<typename C::execution_space, A, B, C>
void gemm(const char* trans_a, const char* trans_b, const detail::Factor<C>& alpha, const A& a,
          const B& b, const detail::Factor<C>& beta, const C& c) {
  inlay::gemm(typename C::execution_space(), trans_a, trans_b, alpha, a, b, beta, c);
}

}  // namespace inlay
