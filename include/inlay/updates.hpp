#pragma once

// Elementwise updates of vectors and matrices.

#include "inlay/explain.hpp"
#include "inlay/update_problem.hpp"

namespace inlay {

/// An output Y of rank 1 or 2, and an input X of its rank and element type.
template <class ExecutionSpace, class X, class Y>
concept ElementwiseArguments =
    OutputView<Y, ExecutionSpace, 1, 2> && HasBlasElements<Y> &&
    InputView<X, ExecutionSpace, detail::rank_of<Y>> && HaveSameElementType<X, Y>;

template <class ExecutionSpace, class R, class Alpha, class X>
concept ScalArguments =
    ElementwiseArguments<ExecutionSpace, X, R> && ColumnFactor<Alpha, ExecutionSpace, R>;

template <class ExecutionSpace, class Alpha, class X, class Beta, class Y>
concept AxpbyArguments =
    ScalArguments<ExecutionSpace, Y, Alpha, X> && ColumnFactor<Beta, ExecutionSpace, Y>;

template <class ExecutionSpace, class X, class Y, class Z>
concept UpdateArguments =
    ElementwiseArguments<ExecutionSpace, X, Z> && ElementwiseArguments<ExecutionSpace, Y, Z>;

template <class ExecutionSpace, class Y, class A, class X>
concept MultArguments = ElementwiseArguments<ExecutionSpace, X, Y> &&
                        InputView<A, ExecutionSpace, 1> && HaveSameElementType<A, Y>;

template <class ExecutionSpace, class R, class X>
concept AbsArguments =
    OutputView<R, ExecutionSpace, 1, 2> && InputView<X, ExecutionSpace, detail::rank_of<R>> &&
    HasBlasElements<X> && HasElementOrMagnitudeType<R, X>;

/// Y = alpha X + beta Y.
template <class ExecutionSpace, class Alpha, class X, class Beta, class Y>
  requires AxpbyArguments<ExecutionSpace, Alpha, X, Beta, Y>
void axpby(const ExecutionSpace& space, const Alpha& alpha, const X& x, const Beta& beta,
           const Y& y) {
  run(space_of(space), axpby_problem(alpha, x, beta, y));
}

template <class Alpha, class X, class Beta, class Y>
  requires AxpbyArguments<typename X::execution_space, Alpha, X, Beta, Y>
void axpby(const Alpha& alpha, const X& x, const Beta& beta, const Y& y) {
  inlay::axpby(typename X::execution_space(), alpha, x, beta, y);
}

/// Y = alpha X + Y.
template <class ExecutionSpace, class Alpha, class X, class Y>
  requires ScalArguments<ExecutionSpace, Y, Alpha, X>
void axpy(const ExecutionSpace& space, const Alpha& alpha, const X& x, const Y& y) {
  run(space_of(space), axpby_problem(alpha, x, detail::MagnitudeOf<Y>(1), y, "inlay::axpy"));
}

template <class Alpha, class X, class Y>
  requires ScalArguments<typename X::execution_space, Y, Alpha, X>
void axpy(const Alpha& alpha, const X& x, const Y& y) {
  inlay::axpy(typename X::execution_space(), alpha, x, y);
}

/// R = alpha X.
template <class ExecutionSpace, class R, class Alpha, class X>
  requires ScalArguments<ExecutionSpace, R, Alpha, X>
void scal(const ExecutionSpace& space, const R& r, const Alpha& alpha, const X& x) {
  run(space_of(space), scal_problem<ExecutionSpace>(r, alpha, x));
}

template <class R, class Alpha, class X>
  requires ScalArguments<typename R::execution_space, R, Alpha, X>
void scal(const R& r, const Alpha& alpha, const X& x) {
  inlay::scal(typename R::execution_space(), r, alpha, x);
}

/// Z = alpha X + beta Y + gamma Z.
template <class ExecutionSpace, class X, class Y, class Z>
  requires UpdateArguments<ExecutionSpace, X, Y, Z>
void update(const ExecutionSpace& space, const detail::Factor<Z>& alpha, const X& x,
            const detail::Factor<Z>& beta, const Y& y, const detail::Factor<Z>& gamma, const Z& z) {
  run(space_of(space), update_problem(alpha, x, beta, y, gamma, z));
}

template <class X, class Y, class Z>
  requires UpdateArguments<typename Z::execution_space, X, Y, Z>
void update(const detail::Factor<Z>& alpha, const X& x, const detail::Factor<Z>& beta, const Y& y,
            const detail::Factor<Z>& gamma, const Z& z) {
  inlay::update(typename Z::execution_space(), alpha, x, beta, y, gamma, z);
}

/// Y(i, j) = gamma Y(i, j) + alpha A(i) X(i, j).
template <class ExecutionSpace, class Y, class A, class X>
  requires MultArguments<ExecutionSpace, Y, A, X>
void mult(const ExecutionSpace& space, const detail::Factor<Y>& gamma, const Y& y,
          const detail::Factor<Y>& alpha, const A& a, const X& x) {
  run(space_of(space), mult_problem(gamma, y, alpha, a, x));
}

template <class Y, class A, class X>
  requires MultArguments<typename Y::execution_space, Y, A, X>
void mult(const detail::Factor<Y>& gamma, const Y& y, const detail::Factor<Y>& alpha, const A& a,
          const X& x) {
  inlay::mult(typename Y::execution_space(), gamma, y, alpha, a, x);
}

/// R(i, j) = |X(i, j)|. R may be real for a complex X.
template <class ExecutionSpace, class R, class X>
  requires AbsArguments<ExecutionSpace, R, X>
void abs(const ExecutionSpace& space, const R& r, const X& x) {
  run(space_of(space), abs_problem(r, x));
}

template <class R, class X>
  requires AbsArguments<typename R::execution_space, R, X>
void abs(const R& r, const X& x) {
  inlay::abs(typename R::execution_space(), r, x);
}

/// R(i, j) = 1 / X(i, j).
template <class ExecutionSpace, class R, class X>
  requires ElementwiseArguments<ExecutionSpace, X, R>
void reciprocal(const ExecutionSpace& space, const R& r, const X& x) {
  run(space_of(space), reciprocal_problem(r, x));
}

template <class R, class X>
  requires ElementwiseArguments<typename R::execution_space, X, R>
void reciprocal(const R& r, const X& x) {
  inlay::reciprocal(typename R::execution_space(), r, x);
}

}  // namespace inlay
