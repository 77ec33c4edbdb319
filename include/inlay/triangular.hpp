#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string_view>

#include "inlay/call.hpp"
#include "inlay/explain.hpp"

namespace inlay {

/// A triangular matrix is a square Matrix and a Part. A strict Part implies a unit diagonal.
INLAY_FUNCTION constexpr bool has_unit_diagonal(Part part) {
  return part == Part::strictly_lower || part == Part::strictly_upper;
}

INLAY_FUNCTION constexpr bool is_lower(Part part) {
  return part == Part::lower || part == Part::strictly_lower;
}

enum class TriangularRoutine : std::uint8_t { trsm, trmm };

/// The Operation b = alpha inverse(a) b (trsm) or b = alpha a b (trmm), in canonical form: the
/// triangle is on the left, and the strides and the conjugate flag of `a` include any transpose.
/// The columns of b are independent, and b is never conjugated.
struct TriangularProblem {
  static constexpr std::array<std::string_view, 2> routine_names{"trsm", "trmm"};

  const char* caller = "inlay::trsm";
  TriangularRoutine routine = TriangularRoutine::trsm;
  Part part = Part::lower;  ///< Of a; not Part::full
  Matrix a{}, b{};
  Scalar alpha{1};

  /// b = alpha inverse(a) b, or alpha a b.
  static TriangularProblem make_left(const char* caller, TriangularRoutine routine, Part part,
                                     const Matrix& a, const Matrix& b, Scalar alpha = {1}) {
    return {caller, routine, part, a, b, alpha};
  }

  /// b = alpha b inverse(a), or alpha b a.
  static TriangularProblem make_right(const char* caller, TriangularRoutine routine, Part part,
                                      const Matrix& a, const Matrix& b, Scalar alpha = {1}) {
    return {caller, routine, transpose(part), a.transposed(), b.transposed(), alpha};
  }

  bool is_solve() const { return routine == TriangularRoutine::trsm; }
  Index get_order() const { return b.rows; }

  int get_routine_index() const { return static_cast<int>(routine); }
  Type get_type() const { return b.type; }
  bool is_no_op() const { return b.rows == 1 && has_unit_diagonal(part) && alpha.is(1); }
  double get_flop_count() const {
    const auto order = static_cast<double>(b.rows);
    return (is_complex(b.type) ? 4 : 1) * order * order * static_cast<double>(b.cols);
  }

  std::array<Operand, 2> get_operands() {
    return {{{"triangular matrix", &a, Access::read, Indexing::whole, false, part},
             {"output", &b, alpha.is(0) ? Access::write : Access::read_write, Indexing::column}}};
  }

  const char* find_type_error() const {
    return a.empty() || a.type == b.type ? nullptr : "the element types differ";
  }

  /// With alpha = 0, a is empty and b is set to zero.
  TriangularProblem simplified() const {
    return {caller, routine, part, alpha.is(0) ? Matrix() : a, b, alpha};
  }
};

/// The Operation a = inverse(a), in place. It does not test the diagonal for zeros.
struct TrtriProblem {
  static constexpr std::array<std::string_view, 1> routine_names{"trtri"};

  const char* caller = "inlay::trtri";
  Part part = Part::lower;  ///< Not Part::full
  Matrix a{};

  int get_routine_index() const { return 0; }
  Type get_type() const { return a.type; }
  bool is_no_op() const { return a.rows == 1 && has_unit_diagonal(part); }
  double get_flop_count() const {
    const auto order = static_cast<double>(a.rows);
    return (is_complex(a.type) ? 4 : 1) * order * order * order / 3;
  }

  std::array<Operand, 1> get_operands() {
    return {{{"triangular matrix", &a, Access::read_write, Indexing::whole, false, part}}};
  }

  const char* find_type_error() const { return nullptr; }
  TrtriProblem simplified() const { return *this; }
};

std::ostream& operator<<(std::ostream& stream, const TriangularProblem& problem);
std::ostream& operator<<(std::ostream& stream, const TrtriProblem& problem);

template <class ExecutionSpace, class A>
concept TrtriArguments = OutputView<A, ExecutionSpace, 2> && HasBlasElements<A>;

template <class ExecutionSpace, class A, class B>
concept TriangularArguments = InputView<A, ExecutionSpace, 2> && OutputView<B, ExecutionSpace, 2> &&
                              HasBlasElements<B> && HaveSameElementType<A, B>;

namespace detail {

/// These check the modes and the extents, and reduce the modes to the canonical form.
TriangularProblem make_triangular_problem(const char* caller, TriangularRoutine routine,
                                          const char* side, const char* uplo, const char* trans,
                                          const char* diag, Scalar alpha, const Matrix& a,
                                          const Matrix& b);
TrtriProblem make_trtri_problem(const char* caller, const char* uplo, const char* diag,
                                const Matrix& a);

/// Runs `problem` and waits for it, unless the diagonal has a zero. Returns LAPACK's `info`.
int invert_if_nonsingular(const Space& space, const TrtriProblem& problem);

}  // namespace detail

/// Describes a call of `trsm`, for `run` and `explain`.
template <class A, class B>
TriangularProblem trsm_problem(const char* side, const char* uplo, const char* trans,
                               const char* diag, const detail::Factor<B>& alpha, const A& a,
                               const B& b, const char* caller = "inlay::trsm") {
  return detail::make_triangular_problem(caller, TriangularRoutine::trsm, side, uplo, trans, diag,
                                         scalar_of(alpha), matrix_of(a), matrix_of(b));
}

/// Describes a call of `trmm`.
template <class A, class B>
TriangularProblem trmm_problem(const char* side, const char* uplo, const char* trans,
                               const char* diag, const detail::Factor<B>& alpha, const A& a,
                               const B& b, const char* caller = "inlay::trmm") {
  return detail::make_triangular_problem(caller, TriangularRoutine::trmm, side, uplo, trans, diag,
                                         scalar_of(alpha), matrix_of(a), matrix_of(b));
}

/// Describes A = inverse(A). Unlike `trtri`, `run` neither waits nor tests for singularity.
template <class A>
TrtriProblem trtri_problem(const char* uplo, const char* diag, const A& a,
                           const char* caller = "inlay::trtri") {
  return detail::make_trtri_problem(caller, uplo, diag, matrix_of(a));
}

/// Overwrites B with the X of op(A) X = alpha B if `side` is "L", or of X op(A) = alpha B if it is
/// "R". `uplo` is "L" or "U", `trans` is "N", "T" or "C", and `diag` is "N", or "U" for ones.
template <class ExecutionSpace, class A, class B>
  requires TriangularArguments<ExecutionSpace, A, B>
void trsm(const ExecutionSpace& space, const char* side, const char* uplo, const char* trans,
          const char* diag, const detail::Factor<B>& alpha, const A& a, const B& b) {
  run(space_of(space), trsm_problem(side, uplo, trans, diag, alpha, a, b));
}

template <class A, class B>
  requires TriangularArguments<typename A::execution_space, A, B>
void trsm(const char* side, const char* uplo, const char* trans, const char* diag,
          const detail::Factor<B>& alpha, const A& a, const B& b) {
  inlay::trsm(typename A::execution_space(), side, uplo, trans, diag, alpha, a, b);
}

/// B = alpha op(A) B if `side` is "L", or B = alpha B op(A) if it is "R".
template <class ExecutionSpace, class A, class B>
  requires TriangularArguments<ExecutionSpace, A, B>
void trmm(const ExecutionSpace& space, const char* side, const char* uplo, const char* trans,
          const char* diag, const detail::Factor<B>& alpha, const A& a, const B& b) {
  run(space_of(space), trmm_problem(side, uplo, trans, diag, alpha, a, b));
}

template <class A, class B>
  requires TriangularArguments<typename A::execution_space, A, B>
void trmm(const char* side, const char* uplo, const char* trans, const char* diag,
          const detail::Factor<B>& alpha, const A& a, const B& b) {
  inlay::trmm(typename A::execution_space(), side, uplo, trans, diag, alpha, a, b);
}

/// A = inverse(A), which is complete on return. Returns 0, or the index, from 1, of the first zero
/// on the diagonal; A is then unchanged.
template <class ExecutionSpace, class A>
  requires TrtriArguments<ExecutionSpace, A>
int trtri(const ExecutionSpace& space, const char* uplo, const char* diag, const A& a) {
  return detail::invert_if_nonsingular(space_of(space), trtri_problem(uplo, diag, a));
}

template <class A>
  requires TrtriArguments<typename A::execution_space, A>
int trtri(const char* uplo, const char* diag, const A& a) {
  return inlay::trtri(typename A::execution_space(), uplo, diag, a);
}

}  // namespace inlay
