// Checks and prints the arguments of the routines of this directory.

#include <ostream>

#include "inlay/rank_updates.hpp"
#include "inlay/rotations.hpp"
#include "inlay/updates.hpp"
#include "runtime/modes.hpp"

namespace inlay {
namespace {

void require_length(const char* caller, const char* name, const Matrix& vector, Index length,
                    const char* matrix_name, const Matrix& matrix) {
  if (vector.rows == length) return;
  detail::fail(caller, ": the extents do not match: ", name, " has ", vector.rows,
               " elements, and ", matrix_name, " is ", matrix.rows, " x ", matrix.cols);
}

void print_operand(std::ostream& stream, const char* name, const Matrix& x) {
  if (!x.empty()) stream << "; " << name << ' ' << x;
}

/// The names of x, w and y in the routine's signature.
std::array<const char*, 3> get_operand_names(UpdateRoutine routine) {
  if (routine == UpdateRoutine::update) return {"X", "Y", "Z"};
  return {"X", "A", routine == UpdateRoutine::axpby || routine == UpdateRoutine::mult ? "Y" : "R"};
}

}  // namespace

void detail::require_same_extents(const char* caller, const char* x_name, const Matrix& x,
                                  const char* y_name, const Matrix& y) {
  if (x.rows == y.rows && x.cols == y.cols) return;
  fail(caller, ": the extents do not match: ", x_name, " is ", x.rows, " x ", x.cols, ", and ",
       y_name, " is ", y.rows, " x ", y.cols);
}

Matrix detail::broadcast_factors(const char* caller, const char* name, const Matrix& factors,
                                 Index column_count, bool is_lenient) {
  if (is_lenient && factors.rows == 0) return {};
  if (factors.rows != 1 &&
      (is_lenient ? factors.rows < column_count : factors.rows != column_count)) {
    fail(caller, ": ", name, " has ", factors.rows, " elements; it must have 1, or ", column_count,
         " for the columns of the output");
  }
  return {factors.data, 1,           column_count, 1, factors.rows == 1 ? 0 : factors.row_stride,
          false,        factors.type};
}

void detail::check_update_extents(const UpdateProblem& problem) {
  const auto [x_name, w_name, y_name] = get_operand_names(problem.routine);
  require_same_extents(problem.caller, x_name, problem.x, y_name, problem.y);
  if (problem.is_mult()) {
    require_length(problem.caller, w_name, problem.w, problem.y.rows, y_name, problem.y);
  } else if (problem.routine == UpdateRoutine::update) {
    require_same_extents(problem.caller, w_name, problem.w, y_name, problem.y);
  }
}

double UpdateProblem::get_flop_count() const {
  const int addition_count = int{!beta.is(0)} + int{!gamma.is(0)};
  const int product_count = 1 + addition_count + int{is_mult()};
  const int per_element = is_complex(get_type()) ? 6 * product_count + 2 * addition_count
                                                 : product_count + addition_count;
  return per_element * static_cast<double>(y.rows * y.cols);
}

const char* UpdateProblem::find_type_error() const {
  if (routine == UpdateRoutine::abs) {
    if (detail::is_element_or_magnitude_type(y.type, x.type)) return nullptr;
  }
  for (const Matrix* input : {&alpha.values, &beta.values, &x, &w}) {
    if (!input->empty() && input->type != y.type) return "the element types differ";
  }
  return nullptr;
}

const char* RotationProblem::find_type_error() const {
  const auto is_factor = [&](const Matrix& values) {
    return values.empty() || detail::is_element_or_magnitude_type(values.type, y.type);
  };
  const bool is_valid = x.type == y.type && is_factor(c.values) && is_factor(s.values);
  return is_valid ? nullptr : "the element types differ";
}

RankUpdateProblem detail::make_rank_update_problem(const char* caller, RankUpdateRoutine routine,
                                                   const char* trans, const char* uplo,
                                                   Scalar alpha, const Matrix& x, const Matrix& y,
                                                   const Matrix& a) {
  RankUpdateProblem problem{
      caller,         routine, parse_mode(caller, "trans", trans, "TH") == 'H',
      Part::full,     alpha,   x,
      y.transposed(), a};
  if (!problem.is_general()) {
    problem.part = parse_uplo(caller, uplo);
    if (a.rows != a.cols) fail(caller, ": A is ", a.rows, " x ", a.cols, "; it must be square");
  }
  require_length(caller, "x", x, a.rows, "A", a);
  if (routine != RankUpdateRoutine::syr) require_length(caller, "y", y, a.cols, "A", a);
  return problem;
}

std::ostream& operator<<(std::ostream& stream, const UpdateProblem& problem) {
  const auto [x_name, w_name, y_name] = get_operand_names(problem.routine);
  stream << UpdateProblem::routine_names[problem.get_routine_index()] << ' ' << problem.get_type()
         << ": " << y_name << ' ' << problem.y;
  print_operand(stream, x_name, problem.x);
  print_operand(stream, w_name, problem.w);
  print_operand(stream, "alpha", problem.alpha.values);
  print_operand(stream, "beta", problem.beta.values);
  return stream;
}

std::ostream& operator<<(std::ostream& stream, const RotationProblem& problem) {
  stream << RotationProblem::routine_names[problem.get_routine_index()] << ' ' << problem.get_type()
         << ": X " << problem.x << "; Y " << problem.y;
  print_operand(stream, "c", problem.c.values);
  print_operand(stream, "s", problem.s.values);
  return stream;
}

std::ostream& operator<<(std::ostream& stream, const RankUpdateProblem& problem) {
  stream << RankUpdateProblem::routine_names[problem.get_routine_index()] << ' '
         << problem.get_type() << (problem.is_hermitian ? " H" : " T");
  if (!problem.is_general()) stream << ' ' << problem.part;
  stream << ": A " << problem.a;
  print_operand(stream, "x", problem.x);
  print_operand(stream, "y", problem.y);
  return stream;
}

}  // namespace inlay
