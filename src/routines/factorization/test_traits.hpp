#pragma once

#include "inlay/factorization_problem.hpp"
#include "runtime/testing/random_generator.hpp"
#include "runtime/testing/test_traits.hpp"

namespace inlay {
namespace test {

/// `make_problem` has an `info` where Kokkos Kernels' function has one; random cases mostly do.
template <class Op>
struct FactorizationTraits : DefaultTraits<Op> {
  static constexpr double error_threshold = 30;
  static constexpr bool overwrites_input = true;
};

}  // namespace test

/// A has order m.
template <>
struct TestTraits<CholeskyProblem> : test::FactorizationTraits<CholeskyProblem> {
  using Op = CholeskyProblem;
  static constexpr const char* output_name = "A";

  static Op make_problem(test::Signature signature, test::Extents extents);
  static test::Extents make_random_extents(test::RandomGenerator& random, Index max_size);
  static test::TestCase<Op> make_random_case(test::RandomGenerator& random,
                                             test::Signature signature, test::Extents extents);
  static bool has_dominant_diagonal(const Op& /*op*/, std::size_t operand) { return operand == 1; }
  static test::ElementError find_max_residual(const Op& op, const test::Snapshot& before,
                                              const test::Snapshot& after,
                                              std::span<const test::Position> samples);

  /// "lower" or "upper".
  static bool apply_benchmark_option(Op& op, std::string_view option);
};

/// For getrf, A is m x n. For gesv, B is.
template <>
struct TestTraits<LuProblem> : test::FactorizationTraits<LuProblem> {
  using Op = LuProblem;
  static constexpr const char* output_name = "A";

  static Op make_problem(test::Signature signature, test::Extents extents);
  static test::Extents make_random_extents(test::RandomGenerator& random, Index max_size);
  static test::TestCase<Op> make_random_case(test::RandomGenerator& random,
                                             test::Signature signature, test::Extents extents);
  static bool has_dominant_diagonal(const Op& op, std::size_t operand) {
    return operand == 3 && op.pivots.empty();
  }
  static test::ElementError find_max_residual(const Op& op, const test::Snapshot& before,
                                              const test::Snapshot& after,
                                              std::span<const test::Position> samples);
  static std::vector<Op> get_self_test_problems(const BasicCall<Op>& call);
};

/// B is m x n.
template <>
struct TestTraits<FactoredSolveProblem> : test::FactorizationTraits<FactoredSolveProblem> {
  using Op = FactoredSolveProblem;
  static constexpr const char* output_name = "B";

  static Op make_problem(test::Signature signature, test::Extents extents);
  static test::Extents make_random_extents(test::RandomGenerator& random, Index max_size);
  static test::TestCase<Op> make_random_case(test::RandomGenerator& random,
                                             test::Signature signature, test::Extents extents);
  static bool has_dominant_diagonal(const Op& /*op*/, std::size_t operand) { return operand == 0; }
  static void prepare_inputs(const Op& op, test::RandomGenerator& random);
  static test::ElementError find_max_residual(const Op& op, const test::Snapshot& before,
                                              const test::Snapshot& after,
                                              std::span<const test::Position> samples);
  static std::vector<Op> get_self_test_problems(const BasicCall<Op>& call);
};

}  // namespace inlay
