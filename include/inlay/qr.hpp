#pragma once

// QR factorization in LAPACK's format: Q = H(0) H(1) ... H(k - 1), with H(j) = I - tau(j) v v^H.
// v is zero above element j, one there, and below it column j of the factored matrix.

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string_view>

#include "inlay/call.hpp"
#include "inlay/explain.hpp"

namespace inlay {

enum class QrRoutine : std::uint8_t { geqrf, gegqr, gemqr };

/// The Operation of geqrf and gegqr, which overwrite `a`, and of gemqr as a = Q a or a = Q^H a. A
/// product from the right is that of the transposes.
struct QrProblem {
  static constexpr std::array<std::string_view, 3> routine_names{"geqrf", "gegqr", "gemqr"};

  const char* caller = "inlay::geqrf";
  QrRoutine routine = QrRoutine::geqrf;
  Matrix a;
  Matrix tau;  ///< A column, with one element for each reflector

  // Only for gemqr. If `reflectors` is conjugated, so is `tau`.
  Matrix reflectors{};
  bool is_adjoint = false;

  int get_routine_index() const { return static_cast<int>(routine); }
  Type get_type() const { return a.type; }
  bool is_no_op() const { return routine == QrRoutine::gemqr && tau.empty(); }
  double get_flop_count() const;

  std::array<Operand, 3> get_operands() {
    const bool is_product = routine == QrRoutine::gemqr;
    return {{{"matrix of reflectors", &reflectors, Access::read, Indexing::whole, false,
              Part::strictly_lower},
             {"vector tau", &tau, routine == QrRoutine::geqrf ? Access::write : Access::read,
              Indexing::whole},
             {"output", &a, Access::read_write, is_product ? Indexing::column : Indexing::whole}}};
  }

  const char* find_type_error() const {
    for (const Matrix* operand : {&reflectors, &tau}) {
      if (!operand->empty() && operand->type != a.type) return "the element types differ";
    }
    return nullptr;
  }

  QrProblem simplified() const { return *this; }
};

std::ostream& operator<<(std::ostream& stream, const QrProblem& problem);

namespace detail {

// These check the extents and the mode arguments.
QrProblem geqrf_problem(const char* caller, const Matrix& a, const Matrix& tau);
QrProblem gegqr_problem(const char* caller, Index reflector_count, const Matrix& a,
                        const Matrix& tau);
QrProblem gemqr_problem(const char* caller, const char* side, const char* trans, const Matrix& a,
                        const Matrix& tau, const Matrix& c);

}  // namespace detail

template <class ExecutionSpace, class A, class Tau>
concept GegqrArguments = OutputView<A, ExecutionSpace, 2> && HasBlasElements<A> &&
                         InputView<Tau, ExecutionSpace, 1> && HaveSameElementType<A, Tau>;

template <class ExecutionSpace, class A, class Tau>
concept GeqrfArguments = GegqrArguments<ExecutionSpace, A, Tau> && HasMutableElements<Tau>;

template <class ExecutionSpace, class A, class Tau, class C>
concept GemqrArguments = GegqrArguments<ExecutionSpace, C, Tau> &&
                         InputView<A, ExecutionSpace, 2> && HaveSameElementType<A, C>;

// The next three describe a call, for `run` and `explain`.

template <class A, class Tau>
QrProblem geqrf_problem(const A& a, const Tau& tau, const char* caller = "inlay::geqrf") {
  return detail::geqrf_problem(caller, matrix_of(a), matrix_of(tau));
}

template <class A, class Tau>
QrProblem gegqr_problem(Index reflector_count, const A& a, const Tau& tau,
                        const char* caller = "inlay::gegqr") {
  return detail::gegqr_problem(caller, reflector_count, matrix_of(a), matrix_of(tau));
}

template <class A, class Tau, class C>
QrProblem gemqr_problem(const char* side, const char* trans, const A& a, const Tau& tau, const C& c,
                        const char* caller = "inlay::gemqr") {
  return detail::gemqr_problem(caller, side, trans, matrix_of(a), matrix_of(tau), matrix_of(c));
}

/// Overwrites the m x n matrix A with R, and below the diagonal with min(m, n) reflectors.
template <class ExecutionSpace, class A, class Tau>
  requires GeqrfArguments<ExecutionSpace, A, Tau>
void geqrf(const ExecutionSpace& space, const A& a, const Tau& tau) {
  run(space_of(space), geqrf_problem(a, tau));
}

template <class A, class Tau>
  requires GeqrfArguments<typename A::execution_space, A, Tau>
void geqrf(const A& a, const Tau& tau) {
  inlay::geqrf(typename A::execution_space(), a, tau);
}

/// Overwrites the m x n matrix A, m >= n, with the first n columns of the product of its first
/// `reflector_count` reflectors.
template <class ExecutionSpace, class A, class Tau>
  requires GegqrArguments<ExecutionSpace, A, Tau>
void gegqr(const ExecutionSpace& space, Index reflector_count, const A& a, const Tau& tau) {
  run(space_of(space), gegqr_problem(reflector_count, a, tau));
}

template <class A, class Tau>
  requires GegqrArguments<typename A::execution_space, A, Tau>
void gegqr(Index reflector_count, const A& a, const Tau& tau) {
  inlay::gegqr(typename A::execution_space(), reflector_count, a, tau);
}

/// C = op(Q) C if `side` is "L", or C op(Q) if it is "R", where op is "N", "T" or "C", and A and
/// tau come from geqrf.
template <class ExecutionSpace, class A, class Tau, class C>
  requires GemqrArguments<ExecutionSpace, A, Tau, C>
void gemqr(const ExecutionSpace& space, const char* side, const char* trans, const A& a,
           const Tau& tau, const C& c) {
  run(space_of(space), gemqr_problem(side, trans, a, tau, c));
}

template <class A, class Tau, class C>
  requires GemqrArguments<typename C::execution_space, A, Tau, C>
void gemqr(const char* side, const char* trans, const A& a, const Tau& tau, const C& c) {
  inlay::gemqr(typename C::execution_space(), side, trans, a, tau, c);
}

}  // namespace inlay
