#pragma once

// Rank-1 and rank-2 updates of a matrix.

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string_view>

#include "inlay/call.hpp"
#include "inlay/explain.hpp"

namespace inlay {

enum class RankUpdateRoutine : std::uint8_t { ger, syr, syr2 };

/// The Operation that adds one of these to `part` of a, where x is a column and y is a row:
///
///     ger    alpha x y
///     syr    alpha x x^T, with an empty y
///     syr2   alpha x y + alpha y^T x^T
///
/// If `is_hermitian`, the rows in these products are conjugated, and so is the second alpha.
struct RankUpdateProblem {
  static constexpr std::array<std::string_view, 3> routine_names{"ger", "syr", "syr2"};

  const char* caller = "inlay::ger";
  RankUpdateRoutine routine = RankUpdateRoutine::ger;
  bool is_hermitian = false;
  Part part = Part::full;  ///< Part::lower or Part::upper, except for ger
  Scalar alpha{1};
  Matrix x{}, y{}, a{};

  bool is_general() const { return routine == RankUpdateRoutine::ger; }

  /// Whether the exact update of the diagonal is real.
  bool has_real_diagonal() const {
    return is_hermitian && !is_general() && (routine == RankUpdateRoutine::syr2 || alpha.imag == 0);
  }

  int get_routine_index() const { return static_cast<int>(routine); }
  Type get_type() const { return a.type; }
  bool is_no_op() const { return alpha.is(0); }
  double get_flop_count() const {
    return (is_complex(a.type) ? 4. : 1.) * (routine == RankUpdateRoutine::syr ? 1 : 2) *
           static_cast<double>(a.rows * a.cols);
  }

  std::array<Operand, 3> get_operands() {
    return {{{"vector x", &x, Access::read, is_general() ? Indexing::row : Indexing::whole},
             {"vector y", &y, Access::read, is_general() ? Indexing::column : Indexing::whole},
             {"output", &a, Access::read_write, Indexing::elementwise, false, part}}};
  }

  const char* find_type_error() const {
    const auto has_type = [&](const Matrix& input) {
      return input.empty() || input.type == a.type;
    };
    return has_type(x) && has_type(y) ? nullptr : "the element types differ";
  }

  RankUpdateProblem simplified() const {
    RankUpdateProblem result = *this;
    if (alpha.is(0)) result.x = result.y = Matrix();
    return result;
  }
};

std::ostream& operator<<(std::ostream& stream, const RankUpdateProblem& problem);

template <class ExecutionSpace, class X, class Y, class A>
concept RankUpdateArguments =
    OutputView<A, ExecutionSpace, 2> && HasBlasElements<A> && InputView<X, ExecutionSpace, 1> &&
    HaveSameElementType<X, A> && InputView<Y, ExecutionSpace, 1> && HaveSameElementType<Y, A>;

namespace detail {

/// Checks the modes and the extents. x and y are columns; ger ignores `uplo`, and syr `y`.
RankUpdateProblem make_rank_update_problem(const char* caller, RankUpdateRoutine routine,
                                           const char* trans, const char* uplo, Scalar alpha,
                                           const Matrix& x, const Matrix& y, const Matrix& a);

}  // namespace detail

/// Describes a call of `ger`, for `run` and `explain`.
template <class X, class Y, class A>
RankUpdateProblem ger_problem(const char* trans, const detail::Factor<A>& alpha, const X& x,
                              const Y& y, const A& a, const char* caller = "inlay::ger") {
  return detail::make_rank_update_problem(caller, RankUpdateRoutine::ger, trans, nullptr,
                                          scalar_of(alpha), matrix_of(x), matrix_of(y),
                                          matrix_of(a));
}

/// Describes a call of `syr`, for `run` and `explain`.
template <class X, class A>
RankUpdateProblem syr_problem(const char* trans, const char* uplo, const detail::Factor<A>& alpha,
                              const X& x, const A& a, const char* caller = "inlay::syr") {
  return detail::make_rank_update_problem(caller, RankUpdateRoutine::syr, trans, uplo,
                                          scalar_of(alpha), matrix_of(x), {}, matrix_of(a));
}

/// Describes a call of `syr2`, for `run` and `explain`.
template <class X, class Y, class A>
RankUpdateProblem syr2_problem(const char* trans, const char* uplo, const detail::Factor<A>& alpha,
                               const X& x, const Y& y, const A& a,
                               const char* caller = "inlay::syr2") {
  return detail::make_rank_update_problem(caller, RankUpdateRoutine::syr2, trans, uplo,
                                          scalar_of(alpha), matrix_of(x), matrix_of(y),
                                          matrix_of(a));
}

/// A += alpha x y^T if `trans` is "T", and alpha x y^H if it is "H".
template <class ExecutionSpace, class X, class Y, class A>
  requires RankUpdateArguments<ExecutionSpace, X, Y, A>
void ger(const ExecutionSpace& space, const char* trans, const detail::Factor<A>& alpha, const X& x,
         const Y& y, const A& a) {
  run(space_of(space), ger_problem(trans, alpha, x, y, a));
}

template <class X, class Y, class A>
  requires RankUpdateArguments<typename A::execution_space, X, Y, A>
void ger(const char* trans, const detail::Factor<A>& alpha, const X& x, const Y& y, const A& a) {
  inlay::ger(typename A::execution_space(), trans, alpha, x, y, a);
}

/// A += alpha x x^T ("T") or alpha x x^H ("H"), on the triangle that `uplo` names: "L" or "U".
template <class ExecutionSpace, class X, class A>
  requires RankUpdateArguments<ExecutionSpace, X, X, A>
void syr(const ExecutionSpace& space, const char* trans, const char* uplo,
         const detail::Factor<A>& alpha, const X& x, const A& a) {
  run(space_of(space), syr_problem(trans, uplo, alpha, x, a));
}

template <class X, class A>
  requires RankUpdateArguments<typename A::execution_space, X, X, A>
void syr(const char* trans, const char* uplo, const detail::Factor<A>& alpha, const X& x,
         const A& a) {
  inlay::syr(typename A::execution_space(), trans, uplo, alpha, x, a);
}

/// A += alpha x y^T + alpha y x^T ("T") or alpha x y^H + conj(alpha) y x^H ("H"), on one triangle.
template <class ExecutionSpace, class X, class Y, class A>
  requires RankUpdateArguments<ExecutionSpace, X, Y, A>
void syr2(const ExecutionSpace& space, const char* trans, const char* uplo,
          const detail::Factor<A>& alpha, const X& x, const Y& y, const A& a) {
  run(space_of(space), syr2_problem(trans, uplo, alpha, x, y, a));
}

template <class X, class Y, class A>
  requires RankUpdateArguments<typename A::execution_space, X, Y, A>
void syr2(const char* trans, const char* uplo, const detail::Factor<A>& alpha, const X& x,
          const Y& y, const A& a) {
  inlay::syr2(typename A::execution_space(), trans, uplo, alpha, x, y, a);
}

}  // namespace inlay
