#include "routines/syrk/test_traits.hpp"

#include <map>

#include "routines/gemm/test_traits.hpp"
#include "routines/syrk/product.hpp"
#include "runtime/testing/random_generator.hpp"

namespace inlay {

using SyrkTraits = TestTraits<SyrkProblem>;

SyrkProblem SyrkTraits::make_problem(test::Signature signature, test::Extents extents) {
  return {.caller = signature.routine == 1 ? "inlay::herk" : "inlay::syrk",
          .a = test::make_packed_matrix(signature.type, extents.m, extents.k),
          .c = test::make_packed_matrix(signature.type, extents.m, extents.m),
          .alpha = {2},
          .beta = {-1},
          .is_hermitian = signature.routine == 1};
}

test::TestCase<SyrkProblem> SyrkTraits::make_random_case(test::RandomGenerator& random,
                                                         test::Signature signature,
                                                         test::Extents extents) {
  SyrkProblem problem = make_problem(signature, extents);
  problem.part = random.pick({Part::lower, Part::upper});
  problem.a.conjugate = is_complex(signature.type) && random.one_in(2);
  problem.alpha = test::make_random_factor(random, signature.type, 20);
  problem.beta = test::make_random_factor(random, signature.type, 3);
  if (problem.is_hermitian) problem.alpha.imag = problem.beta.imag = 0;
  test::CaseParameters parameters = test::randomize_operands(random, problem.get_operands());
  if (random.one_in(2)) {
    parameters.settings = {random.pick<Index>({16, 32, 64, 128}),
                           random.pick<Index>({16, 32, 64, 128}), random.pick({1, 1, 2, 3})};
  }
  return {parameters, problem};
}

test::Extents SyrkTraits::make_random_extents(test::RandomGenerator& random, Index max_size) {
  const Index max_volume = 4 * max_size;
  const Index n = std::min(
      static_cast<Index>(std::sqrt(max_size)),
      random.pick<Index>({random.between(1, 12), random.between(1, 70),
                          test::make_extent_near_multiple(random, random.pick({16, 32, 64}), 4)}));
  const Index max_k = std::min({max_size / 64, max_size / n, max_volume / (n * n)});
  return {n, n,
          random.one_in(30) ? 0 : random.log_between(random.one_in(2) ? 1 : max_k / 4, max_k)};
}

test::ElementError SyrkTraits::find_max_residual(const SyrkProblem& problem,
                                                 const test::Snapshot& before,
                                                 const test::Snapshot& after,
                                                 std::span<const test::Position> samples) {
  std::map<std::pair<Index, bool>, std::vector<test::Value>> rows;
  const auto get_row = [&](Index i, bool conjugates) -> test::OperandSlice {
    const auto [entry, is_new] = rows.try_emplace({i, conjugates});
    std::vector<test::Value>& row = entry->second;
    if (is_new && problem.k() > 0) row = before.get_row(0, i);
    if (is_new && conjugates) {
      for (test::Value& x : row) x = std::conj(x);
    }
    return {problem.k(), row.data()};
  };
  test::ElementError maximum;
  for (const auto [i, j] : samples) {
    const bool is_real = problem.is_hermitian && i == j && !problem.is_no_op();
    test::Value source = problem.beta.is(0) ? 0 : before.get_element(1, i, j);
    if (is_real) source.imag(0);
    const test::Expected sum =
        test::sum_products(problem.c.type, get_row(i, false), get_row(j, problem.is_hermitian));
    const test::Expected expected = problem.alpha * sum + problem.beta * test::to_expected(source);
    const test::Value actual = after.get_element(1, i, j);
    const double ratio = is_real && actual.imag() != 0
                             ? HUGE_VAL
                             : test::get_test_ratio(problem.c.type, expected, actual);
    maximum.keep_max({ratio, i, j, actual, expected.get_value()});
  }
  return maximum;
}

/// GEMM's bound. The diagonal is a sum of squares whatever the signs of A, and a GPU tile has no
/// registers for a second accumulator.
double SyrkTraits::get_error_bound(const test::TestCase<SyrkProblem>& test_case,
                                   std::span<const test::Entries> entries, Backend backend) {
  if (backend == Backend::host) return error_threshold;
  const SyrkProblem& problem = test_case.problem;
  Problem product = to_triangle_product(problem);
  product.part = Part::full;
  const auto get_transposed = [&](Index i, Index j) {
    return problem.is_hermitian ? std::conj(entries[0](j, i)) : entries[0](j, i);
  };
  const test::Entries product_entries[] = {entries[0], get_transposed, entries[1]};
  return test::get_product_error_bound(product, product_entries, test::Inputs::one_signed);
}

std::vector<SyrkProblem> SyrkTraits::get_self_test_problems(const BasicCall<SyrkProblem>& call) {
  const test::Signature signature{call.get_type(), false, call.problem.get_routine_index()};
  std::vector<SyrkProblem> problems;
  for (const test::Extents extents : {test::Extents{136, 136, 8}, {43, 43, 40}, {3, 3, 600}}) {
    for (const Part part : {Part::lower, Part::upper}) {
      SyrkProblem& problem = problems.emplace_back(make_problem(signature, extents));
      problem.part = part;
      test::set_layout(problem.a, part == Part::upper, 8);
      test::set_layout(problem.c, false, 8);
    }
  }
  return problems;
}

bool SyrkTraits::apply_benchmark_option(SyrkProblem& problem, std::string_view option) {
  if (option == "lower" || option == "upper") {
    problem.part = option == "lower" ? Part::lower : Part::upper;
  } else if (option == "T" || option == "C") {
    problem.a = test::make_packed_matrix(problem.a.type, problem.k(), problem.n()).transposed();
    problem.a.conjugate = problem.is_hermitian && is_complex(problem.a.type);
  } else if (option == "beta=0" || option == "beta=1") {
    problem.beta = {option == "beta=1" ? 1. : 0.};
  } else {
    return option == "N";
  }
  return true;
}

}  // namespace inlay
