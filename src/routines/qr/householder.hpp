#pragma once

// The three routines with one reflector at a time, and no workspace.
//
// The algorithms here and in panel.hpp run on an Executor: a GPU team, or one host thread.
//
//   get_rank(), get_size()    this thread's index, and the number of threads
//   synchronize()             a barrier
//   is_any(predicate)         a barrier that combines a predicate
//   sum_squares(x, factor)    of the column x times factor, with the same bits in every thread
//   scale(x, factor, ratio)   x = (x factor) ratio, for a column
//   reflect(tail, tau, c)     c -= tau v (v^H c), where v is a one above the column `tail`

#include "inlay/qr.hpp"
#include "routines/qr/scalars.hpp"

namespace inlay::qr {

/// A QrProblem with its element type.
template <class T>
struct Arguments {
  QrRoutine routine;
  bool is_adjoint;
  Strided<T> a, tau, reflectors;

  explicit Arguments(const QrProblem& problem)
      : routine(problem.routine),
        is_adjoint(problem.is_adjoint),
        a(problem.a.as<T>()),
        tau(problem.tau.as<T>()),
        reflectors(problem.reflectors.as<T>()) {}
};

/// The elements of column j below the diagonal.
template <class T>
INLAY_FUNCTION Strided<T> get_tail(const Strided<T>& a, Index j) {
  return a.block(j + 1, j, a.rows, 1);
}

/// Replaces column j, from the diagonal down, with an element of R and a reflector. Returns tau.
template <class Executor, class T>
INLAY_FUNCTION T make_reflector(const Executor& executor, const Strided<T>& a, Index j) {
  using Real = RealOf<T>;
  const Strided<T> tail = get_tail(a, j);
  const T diagonal = load(a, j, j);
  Real tail_sum = executor.sum_squares(tail, Real(1));
  const Real factor = Range<Real>::get_factor(tail_sum + get_squared_modulus(diagonal));
  if (factor != 1) tail_sum = executor.sum_squares(tail, factor);
  executor.synchronize();

  const T alpha = diagonal * factor;
  if (tail_sum == 0 && get_imag(alpha) == 0) return T();
  const Real norm = std::sqrt(tail_sum + get_squared_modulus(alpha));
  const Real beta = -std::copysign(norm, get_real(alpha));
  executor.scale(tail, factor, get_reciprocal(alpha - beta));
  if (executor.get_rank() == 0) store(a, j, j, T(factor == 1 ? beta : beta / factor));
  executor.synchronize();
  return (beta - alpha) / beta;
}

template <class Executor, class T>
INLAY_FUNCTION void factor_unblocked(const Executor& executor, const Strided<T>& a,
                                     const Strided<T>& tau) {
  for (Index j = 0; j < tau.rows; ++j) {
    const T coefficient = make_reflector(executor, a, j);
    if (executor.get_rank() == 0) store(tau, j, 0, coefficient);
    if (coefficient == T()) continue;
    executor.reflect(get_tail(a, j), get_conjugate(coefficient), a.block(j, j + 1, a.rows, a.cols));
    executor.synchronize();
  }
}

template <class Executor, class T>
INLAY_FUNCTION void generate_unblocked(const Executor& executor, const Strided<T>& a,
                                       const Strided<T>& tau) {
  for (Index j = a.cols - 1; j >= 0; --j) {
    const T coefficient = j < tau.rows ? load(tau, j, 0) : T();
    const bool is_identity = coefficient == T();
    if (!is_identity) {
      executor.reflect(get_tail(a, j), coefficient, a.block(j, j + 1, a.rows, a.cols));
      executor.synchronize();
      executor.scale(get_tail(a, j), RealOf<T>(1), -coefficient);
    }
    for (Index i = executor.get_rank(); i < (is_identity ? a.rows : j + 1);
         i += executor.get_size()) {
      store(a, i, j, i == j ? T(1) - coefficient : T());
    }
    executor.synchronize();
  }
}

template <class Executor, class T>
INLAY_FUNCTION void multiply_unblocked(const Executor& executor, const Arguments<T>& arguments) {
  const auto& [routine, is_adjoint, c, tau, reflectors] = arguments;
  for (Index step = 0; step < tau.rows; ++step) {
    const Index j = is_adjoint ? step : tau.rows - 1 - step;
    const T coefficient = kernels::conjugate_if(is_adjoint, load(tau, j, 0));
    if (coefficient == T()) continue;
    executor.reflect(get_tail(reflectors, j), coefficient, c.block(j, 0, c.rows, c.cols));
    executor.synchronize();
  }
}

template <class Executor, class T>
INLAY_FUNCTION void run_unblocked(const Executor& executor, const Arguments<T>& arguments) {
  switch (arguments.routine) {
    case QrRoutine::geqrf:
      return factor_unblocked(executor, arguments.a, arguments.tau);
    case QrRoutine::gegqr:
      return generate_unblocked(executor, arguments.a, arguments.tau);
    default:
      return multiply_unblocked(executor, arguments);
  }
}

}  // namespace inlay::qr
