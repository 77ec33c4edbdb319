// The checks of the front ends, and the members of the operations that are not inline.

#include <algorithm>
#include <climits>
#include <ostream>
#include <string>

#include "inlay/factorizations.hpp"
#include "runtime/modes.hpp"

namespace inlay {
namespace {

using detail::fail;

void check_square(const char* caller, const Matrix& a) {
  if (a.rows != a.cols) fail(caller, ": A is ", a.rows, " x ", a.cols, "; it must be square");
}

void check_system(const char* caller, const Matrix& a, const Matrix& b) {
  check_square(caller, a);
  if (b.rows == a.rows) return;
  fail(caller, ": the extents do not match: A is ", a.rows, " x ", a.cols, ", and B is ", b.rows,
       " x ", b.cols);
}

void check_pivots(const char* caller, const Matrix& a, const Matrix& pivots) {
  if (a.rows > INT_MAX) {
    fail(caller, ": A has ", a.rows, " rows; the pivots are ints, so the maximum is ", INT_MAX);
  }
  const Index count = std::min(a.rows, a.cols);
  if (pivots.rows == count || (pivots.rows == 0 && pivots.data == nullptr)) return;
  fail(caller, ": the View of pivots has ", pivots.rows, " elements; A is ", a.rows, " x ", a.cols,
       ", so it must have ", count);
}

const char* find_operand_type_error(const Matrix& a, const Matrix& b, const Matrix& pivots,
                                    const Matrix& info) {
  if (!b.empty() && b.type != a.type) return "the element types differ";
  for (const Matrix* integers : {&pivots, &info}) {
    if (!integers->empty() && integers->type != Type::i32) return "pivots and info must be i32";
  }
  return nullptr;
}

/// Real operations for `count` multiplications and as many additions.
double count_flops(Type type, double count) { return (is_complex(type) ? 8 : 2) * count; }

double count_solve_flops(const Matrix& b) {
  return count_flops(b.type, static_cast<double>(b.rows) * static_cast<double>(b.rows * b.cols));
}

}  // namespace

CholeskyProblem detail::make_potrf_problem(const char* caller, const char* uplo, const Matrix& a) {
  const Part part = parse_uplo(caller, uplo);
  check_square(caller, a);
  return {caller, part, a};
}

LuProblem detail::make_getrf_problem(const char* caller, const Matrix& a, const Matrix& pivots) {
  check_pivots(caller, a, pivots);
  return {caller, a, pivots};
}

LuProblem detail::make_gesv_problem(const char* caller, const Matrix& a, const Matrix& b,
                                    const Matrix& pivots) {
  check_system(caller, a, b);
  check_pivots(caller, a, pivots);
  return {caller, a, pivots, {}, b};
}

LuProblem detail::make_padded_gesv_problem(const char* caller, const Matrix& a, const Matrix& b,
                                           const Matrix& pivots) {
  if (a.rows <= a.cols || b.rows != a.rows) return make_gesv_problem(caller, a, b, pivots);
  return make_gesv_problem(caller, a.block(0, 0, a.cols, a.cols), b.block(0, 0, a.cols, b.cols),
                           pivots);
}

FactoredSolveProblem detail::make_potrs_problem(const char* caller, const char* uplo,
                                                const Matrix& a, const Matrix& b) {
  const Part part = parse_uplo(caller, uplo);
  check_system(caller, a, b);
  return {caller, part, a, {}, b};
}

FactoredSolveProblem detail::make_getrs_problem(const char* caller, const char* trans,
                                                const Matrix& a, const Matrix& pivots,
                                                const Matrix& b) {
  const char mode = parse_mode(caller, "trans", trans, "NTC");
  check_system(caller, a, b);
  check_pivots(caller, a, pivots);
  FactoredSolveProblem problem{caller, Part::full, a, pivots, b, mode != 'N'};
  problem.a.conjugate = mode == 'C' && is_complex(a.type);
  return problem;
}

double CholeskyProblem::get_flop_count() const {
  const auto order = static_cast<double>(a.rows);
  return count_flops(a.type, order * order * order / 6);
}

double LuProblem::get_flop_count() const {
  const auto shorter = static_cast<double>(std::min(a.rows, a.cols));
  const auto longer = static_cast<double>(std::max(a.rows, a.cols));
  return count_flops(a.type, shorter * shorter * (longer / 2 - shorter / 6)) + count_solve_flops(b);
}

double FactoredSolveProblem::get_flop_count() const { return count_solve_flops(b); }

const char* CholeskyProblem::find_type_error() const {
  return find_operand_type_error(a, {}, {}, info);
}

const char* LuProblem::find_type_error() const {
  return find_operand_type_error(a, b, pivots, info);
}

const char* FactoredSolveProblem::find_type_error() const {
  return find_operand_type_error(a, b, pivots, info);
}

std::ostream& operator<<(std::ostream& stream, const CholeskyProblem& problem) {
  return stream << "potrf " << problem.a.type << ", " << problem.part << ": A " << problem.a;
}

std::ostream& operator<<(std::ostream& stream, const LuProblem& problem) {
  stream << LuProblem::routine_names[problem.get_routine_index()] << ' ' << problem.a.type
         << (problem.pivots.empty() ? ", no pivoting" : "") << ": A " << problem.a;
  return problem.b.empty() ? stream : stream << "; B " << problem.b;
}

std::ostream& operator<<(std::ostream& stream, const FactoredSolveProblem& problem) {
  stream << FactoredSolveProblem::routine_names[problem.get_routine_index()] << ' '
         << problem.b.type;
  if (problem.part != Part::full) stream << ", " << problem.part;
  if (problem.is_transposed) stream << ", transposed";
  return stream << ": A " << problem.a << "; B " << problem.b;
}

}  // namespace inlay
