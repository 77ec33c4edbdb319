#pragma once

#include <array>
#include <iosfwd>
#include <string_view>

#include "inlay/call.hpp"
#include "inlay/explain.hpp"

namespace inlay {

/// The Operation c = alpha a a^T + beta c on one triangle of c, where a is n x k, its transpose
/// included. The other triangle is neither read nor written.
struct SyrkProblem {
  static constexpr std::array<std::string_view, 2> routine_names{"syrk", "herk"};

  const char* caller = "inlay::syrk";
  Matrix a, c;
  Scalar alpha{1}, beta;
  Part part = Part::lower;  ///< Or Part::upper

  /// With a^H for a^T, and real factors. The imaginary parts of the diagonal become zero, and their
  /// old values have no effect. For real types it changes only the routine's name.
  bool is_hermitian = false;

  Index n() const { return c.rows; }
  Index k() const { return a.cols; }

  int get_routine_index() const { return is_hermitian ? 1 : 0; }
  Type get_type() const { return c.type; }
  bool is_no_op() const { return k() == 0 && beta.is(1); }
  double get_flop_count() const {
    return (is_complex(c.type) ? 4. : 1.) * static_cast<double>(n() * (n() + 1)) *
           static_cast<double>(k());
  }

  std::array<Operand, 2> get_operands() {
    return {{{"input", &a, Access::read, Indexing::whole},
             {"output", &c, beta.is(0) ? Access::write : Access::read_write, Indexing::elementwise,
              false, part}}};
  }

  const char* find_type_error() const {
    return a.empty() || a.type == c.type ? nullptr : "the element types differ";
  }

  /// alpha = 0 becomes k = 0, and the reverse.
  SyrkProblem simplified() const {
    SyrkProblem result{caller, a, c, alpha, beta, part, is_hermitian};
    if (alpha.is(0) || k() == 0) {
      result.a.cols = 0;
      result.alpha = {};
    }
    return result;
  }
};

std::ostream& operator<<(std::ostream& stream, const SyrkProblem& problem);

namespace detail {

/// Reads the modes, applies the transpose and checks the extents.
SyrkProblem syrk_problem(const char* caller, const char* uplo, const char* trans, Scalar alpha,
                         const Matrix& a, Scalar beta, const Matrix& c, bool is_hermitian);

}  // namespace detail

template <class ExecutionSpace, class A, class C>
concept SyrkArguments = InputView<A, ExecutionSpace, 2> && OutputView<C, ExecutionSpace, 2> &&
                        HasBlasElements<C> && HaveSameElementType<A, C>;

/// Describes a call of `syrk`, for `run` and `explain`.
template <class A, class C>
SyrkProblem syrk_problem(const char* uplo, const char* trans, const detail::Factor<C>& alpha,
                         const A& a, const detail::Factor<C>& beta, const C& c) {
  return detail::syrk_problem("inlay::syrk", uplo, trans, scalar_of(alpha), matrix_of(a),
                              scalar_of(beta), matrix_of(c), false);
}

/// Describes a call of `herk`, for `run` and `explain`.
template <class A, class C>
SyrkProblem herk_problem(const char* uplo, const char* trans, const detail::MagnitudeOf<C>& alpha,
                         const A& a, const detail::MagnitudeOf<C>& beta, const C& c) {
  return detail::syrk_problem("inlay::herk", uplo, trans, scalar_of(alpha), matrix_of(a),
                              scalar_of(beta), matrix_of(c), true);
}

/// C = alpha A A^T + beta C if `trans` is "N", and alpha A^T A + beta C if it is "T", on the
/// triangle of C that `uplo` names: "L" or "U".
template <class ExecutionSpace, class A, class C>
  requires SyrkArguments<ExecutionSpace, A, C>
void syrk(const ExecutionSpace& space, const char* uplo, const char* trans,
          const detail::Factor<C>& alpha, const A& a, const detail::Factor<C>& beta, const C& c) {
  run(space_of(space), syrk_problem(uplo, trans, alpha, a, beta, c));
}

template <class A, class C>
  requires SyrkArguments<typename C::execution_space, A, C>
void syrk(const char* uplo, const char* trans, const detail::Factor<C>& alpha, const A& a,
          const detail::Factor<C>& beta, const C& c) {
  inlay::syrk(typename C::execution_space(), uplo, trans, alpha, a, beta, c);
}

/// C = alpha A A^H + beta C if `trans` is "N", and alpha A^H A + beta C if it is "C", on one
/// triangle. alpha, beta and the diagonal of C are real.
template <class ExecutionSpace, class A, class C>
  requires SyrkArguments<ExecutionSpace, A, C>
void herk(const ExecutionSpace& space, const char* uplo, const char* trans,
          const detail::MagnitudeOf<C>& alpha, const A& a, const detail::MagnitudeOf<C>& beta,
          const C& c) {
  run(space_of(space), herk_problem(uplo, trans, alpha, a, beta, c));
}

template <class A, class C>
  requires SyrkArguments<typename C::execution_space, A, C>
void herk(const char* uplo, const char* trans, const detail::MagnitudeOf<C>& alpha, const A& a,
          const detail::MagnitudeOf<C>& beta, const C& c) {
  inlay::herk(typename C::execution_space(), uplo, trans, alpha, a, beta, c);
}

}  // namespace inlay
