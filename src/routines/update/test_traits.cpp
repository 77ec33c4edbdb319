#include "routines/update/test_traits.hpp"

#include <cmath>
#include <limits>

#include "runtime/testing/random_generator.hpp"

namespace inlay {
namespace {

using test::Expected;
using test::make_packed_matrix;
using test::to_expected;
using test::Value;
using UpdateTraits = TestTraits<UpdateProblem>;
using RotationTraits = TestTraits<RotationProblem>;
using RankUpdateTraits = TestTraits<RankUpdateProblem>;

Type get_real_type(Type type) {
  return type == Type::c32 ? Type::f32 : type == Type::c64 ? Type::f64 : type;
}

Value get_factor(const ColumnFactors& factors, const test::OperandSlice& values) {
  return factors.values.empty() ? Value(factors.scalar.real, factors.scalar.imag)
                                : values.get_scalar();
}

Expected get_term(Value factor, const test::OperandSlice& operand) {
  return factor == 0. ? Expected() : factor * to_expected(operand.get_scalar());
}

bool takes_factor_views(const UpdateProblem& problem) {
  return problem.routine == UpdateRoutine::axpby || problem.routine == UpdateRoutine::scal;
}

UpdateProblem with_factor_views(UpdateProblem problem) {
  problem.alpha.values = make_packed_matrix(problem.y.type, 1, problem.y.cols);
  if (problem.routine == UpdateRoutine::axpby) problem.beta.values = problem.alpha.values;
  return problem;
}

}  // namespace

UpdateProblem UpdateTraits::make_problem(test::Signature signature, test::Extents extents) {
  const Matrix matrix = make_packed_matrix(signature.type, extents.m, extents.n);
  UpdateProblem problem{.alpha = {{1}},
                        .x = matrix,
                        .y = matrix,
                        .routine = static_cast<UpdateRoutine>(signature.routine)};
  if (!problem.is_linear() && !problem.is_mult()) return problem;
  problem.alpha.scalar = {2};
  if (problem.routine != UpdateRoutine::scal) problem.beta.scalar = {-1};
  if (problem.is_mult()) problem.w = make_packed_matrix(signature.type, extents.m, 1);
  if (problem.routine == UpdateRoutine::update) {
    problem.gamma = {3};
    problem.w = matrix;
  }
  return problem;
}

test::TestCase<UpdateProblem> UpdateTraits::make_random_case(test::RandomGenerator& random,
                                                             test::Signature signature,
                                                             test::Extents extents) {
  UpdateProblem problem = make_problem(signature, extents);
  if (problem.is_linear() || problem.is_mult()) {
    for (ColumnFactors* factors : {&problem.alpha, &problem.beta}) {
      if (factors->is(0)) continue;
      factors->scalar = test::make_random_factor(random, signature.type, 5);
      if (!takes_factor_views(problem) || !random.one_in(2)) continue;
      factors->values = make_packed_matrix(signature.type, 1, extents.n);
    }
  }
  if (!problem.gamma.is(0)) problem.gamma = test::make_random_factor(random, signature.type, 5);
  if (problem.routine == UpdateRoutine::abs && random.one_in(3)) {
    problem.y.type = get_real_type(signature.type);
  }
  const test::CaseParameters parameters = test::randomize_operands(random, problem.get_operands());
  for (ColumnFactors* factors : {&problem.alpha, &problem.beta}) {
    if (random.one_in(4)) factors->values.col_stride = 0;  // A View of one element
  }
  // Independent layouts would seldom give the vector loops three matrices.
  if (problem.x.type == problem.y.type && random.one_in(2)) {
    problem.x = problem.y;
    if (problem.routine == UpdateRoutine::update) problem.w = problem.y;
  }
  return {parameters, problem};
}

Expected UpdateTraits::compute_reference(const UpdateProblem& problem, test::OperandSlices slices) {
  const Value x = slices[2].get_scalar();
  const long double real = x.real(), imag = x.imag(), square = real * real + imag * imag;
  if (problem.routine == UpdateRoutine::abs) return {std::sqrt(square), 0, std::sqrt(square) / 8};
  if (problem.routine == UpdateRoutine::reciprocal) {
    return {real / square, -imag / square, 1 / std::sqrt(square) / 4};
  }
  const Expected first = get_term(get_factor(problem.alpha, slices[0]), slices[2]);
  const Expected last = get_term(get_factor(problem.beta, slices[1]), slices[4]);
  if (problem.is_mult()) return slices[3].get_scalar() * first + last;
  return first + get_term({problem.gamma.real, problem.gamma.imag}, slices[3]) + last;
}

bool UpdateTraits::is_divisor(const UpdateProblem& problem, std::size_t operand) {
  return problem.routine == UpdateRoutine::reciprocal && operand == 2;
}

std::vector<UpdateProblem> UpdateTraits::get_self_test_problems(
    const BasicCall<UpdateProblem>& call) {
  std::vector<UpdateProblem> problems = DefaultTraits::get_self_test_problems(call);
  for (std::size_t index = 0, count = problems.size(); index < count; ++index) {
    UpdateProblem problem = problems[index];
    if (takes_factor_views(problem)) problems.push_back(with_factor_views(problem));
    if (!problem.is_mult()) continue;
    problem.beta = {};
    problems.push_back(problem);
  }
  return problems;
}

Value UpdateTraits::get_self_test_value(const UpdateProblem& problem, std::size_t operand,
                                        Index /*slice*/, Index /*position*/, Value integer) {
  return is_divisor(problem, operand) ? integer + 3. : integer;
}

double UpdateTraits::get_self_test_tolerance(const UpdateProblem& problem) {
  // Sums of products of integers are exact, but for the sign of a zero.
  if (problem.is_linear() || problem.is_mult()) return std::numeric_limits<double>::min();
  return 4 * test::get_element_traits(problem.y.type).epsilon;
}

bool UpdateTraits::apply_benchmark_option(UpdateProblem& problem, std::string_view option) {
  if (option == "per_column" && takes_factor_views(problem)) {
    problem = with_factor_views(problem);
  } else if ((option == "beta=0" || option == "beta=1") && !problem.beta.is(0)) {
    problem.beta.scalar = {option == "beta=1" ? 1. : 0.};
  } else {
    return false;
  }
  return true;
}

RotationProblem RotationTraits::make_problem(test::Signature signature, test::Extents extents) {
  const Matrix matrix = make_packed_matrix(signature.type, extents.m, extents.n);
  // With c^2 + s^2 = 1, the calls of a benchmark neither overflow nor underflow.
  return {
      .x = matrix, .y = matrix, .is_swap = signature.routine == 1, .c = {{0.6F}}, .s = {{0.8F}}};
}

test::TestCase<RotationProblem> RotationTraits::make_random_case(test::RandomGenerator& random,
                                                                 test::Signature signature,
                                                                 test::Extents extents) {
  RotationProblem problem = make_problem(signature, extents);
  for (ColumnFactors* factors : {&problem.c, &problem.s}) {
    factors->scalar = test::make_random_factor(random, signature.type, 5);
    if (problem.is_swap || random.one_in(2)) continue;
    const Type type = random.pick({signature.type, get_real_type(signature.type)});
    factors->values = make_packed_matrix(type, 1, extents.n);
  }
  const test::CaseParameters parameters = test::randomize_operands(random, problem.get_operands());
  problem.c.values.col_stride = problem.s.values.col_stride = 0;
  if (random.one_in(2)) problem.x = problem.y;
  return {parameters, problem};
}

Expected RotationTraits::compute_reference(const RotationProblem& problem,
                                           test::OperandSlices slices, std::size_t operand) {
  const bool is_x = operand == 2;
  const test::OperandSlice &own = slices[operand], &other = slices[is_x ? 3 : 2];
  if (problem.is_swap) return to_expected(other.get_scalar());
  const Value s = get_factor(problem.s, slices[1]);
  return get_term(get_factor(problem.c, slices[0]), own) + get_term(is_x ? s : -s, other);
}

RankUpdateProblem RankUpdateTraits::make_problem(test::Signature signature, test::Extents extents) {
  RankUpdateProblem problem{.routine = static_cast<RankUpdateRoutine>(signature.routine),
                            .alpha = {2}};
  const Index cols = problem.is_general() ? extents.n : extents.m;
  if (!problem.is_general()) problem.part = Part::lower;
  problem.x = make_packed_matrix(signature.type, extents.m, 1);
  if (problem.routine != RankUpdateRoutine::syr) {
    problem.y = make_packed_matrix(signature.type, 1, cols);
  }
  problem.a = make_packed_matrix(signature.type, extents.m, cols);
  return problem;
}

test::TestCase<RankUpdateProblem> RankUpdateTraits::make_random_case(test::RandomGenerator& random,
                                                                     test::Signature signature,
                                                                     test::Extents extents) {
  const bool is_general =
      static_cast<RankUpdateRoutine>(signature.routine) == RankUpdateRoutine::ger;
  if (!is_general) extents.m = std::lround(std::sqrt(static_cast<double>(extents.m * extents.n)));
  RankUpdateProblem problem = make_problem(signature, extents);
  const Scalar alpha = test::make_random_factor(random, signature.type, 8);
  if (!alpha.is(0)) problem.alpha = alpha;
  problem.is_hermitian = random.one_in(2);
  if (!is_general && random.one_in(2)) problem.part = Part::upper;
  const test::CaseParameters parameters = test::randomize_operands(random, problem.get_operands());
  return {parameters, problem};
}

test::ElementError RankUpdateTraits::find_max_residual(const RankUpdateProblem& problem,
                                                       const test::Snapshot& before,
                                                       const test::Snapshot& after,
                                                       std::span<const test::Position> samples) {
  const auto conjugate = [&](Value value) {
    return problem.is_hermitian ? std::conj(value) : value;
  };
  const Value alpha(problem.alpha.real, problem.alpha.imag);
  const std::vector<Value> x = before.get_column(0, 0);
  const std::vector<Value> y = problem.routine == RankUpdateRoutine::syr ? x : before.get_row(1, 0);
  test::ElementError maximum;
  for (const auto [i, j] : samples) {
    Expected expected =
        to_expected(before.get_element(2, i, j)) + alpha * (x[i] * to_expected(conjugate(y[j])));
    if (problem.routine == RankUpdateRoutine::syr2) {
      expected = expected + conjugate(alpha) * (y[i] * to_expected(conjugate(x[j])));
    }
    const Value actual = after.get_element(2, i, j);
    maximum.keep_max({test::get_test_ratio(problem.a.type, expected, actual), i, j, actual,
                      expected.get_value()});
  }
  return maximum;
}

bool RankUpdateTraits::apply_benchmark_option(RankUpdateProblem& problem, std::string_view option) {
  if (option == "upper" && !problem.is_general()) {
    problem.part = Part::upper;
  } else if (option == "hermitian") {
    problem.is_hermitian = true;
  } else {
    return false;
  }
  return true;
}

}  // namespace inlay
