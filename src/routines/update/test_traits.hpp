#pragma once

#include "inlay/rank_updates.hpp"
#include "inlay/rotations.hpp"
#include "inlay/update_problem.hpp"
#include "runtime/testing/test_traits.hpp"

namespace inlay {

template <>
struct TestTraits<UpdateProblem> : test::DefaultTraits<UpdateProblem> {
  static UpdateProblem make_problem(test::Signature signature, test::Extents extents);
  static test::TestCase<UpdateProblem> make_random_case(test::RandomGenerator& random,
                                                        test::Signature signature,
                                                        test::Extents extents);
  static test::Expected compute_reference(const UpdateProblem& problem, test::OperandSlices slices);
  static bool is_divisor(const UpdateProblem& problem, std::size_t operand);

  static std::vector<UpdateProblem> get_self_test_problems(const BasicCall<UpdateProblem>& call);
  static test::Value get_self_test_value(const UpdateProblem& problem, std::size_t operand,
                                         Index slice, Index position, test::Value integer);
  static double get_self_test_tolerance(const UpdateProblem& problem);

  /// "per_column" makes the factors of axpby or scal Views. "beta=0" and "beta=1" replace the
  /// output's factor, which is -1 by default.
  static bool apply_benchmark_option(UpdateProblem& problem, std::string_view option);
};

template <>
struct TestTraits<RotationProblem> : test::DefaultTraits<RotationProblem> {
  static constexpr const char* output_name = "Y";

  static RotationProblem make_problem(test::Signature signature, test::Extents extents);
  static test::TestCase<RotationProblem> make_random_case(test::RandomGenerator& random,
                                                          test::Signature signature,
                                                          test::Extents extents);
  static test::Expected compute_reference(const RotationProblem& problem,
                                          test::OperandSlices slices, std::size_t operand);
};

template <>
struct TestTraits<RankUpdateProblem> : test::DefaultTraits<RankUpdateProblem> {
  static constexpr const char* output_name = "A";

  /// A triangle has the order m.
  static RankUpdateProblem make_problem(test::Signature signature, test::Extents extents);
  static test::TestCase<RankUpdateProblem> make_random_case(test::RandomGenerator& random,
                                                            test::Signature signature,
                                                            test::Extents extents);
  static test::ElementError find_max_residual(const RankUpdateProblem& problem,
                                              const test::Snapshot& before,
                                              const test::Snapshot& after,
                                              std::span<const test::Position> samples);

  /// "upper" and "hermitian" replace the defaults, which are the lower triangle and "T".
  static bool apply_benchmark_option(RankUpdateProblem& problem, std::string_view option);
};

}  // namespace inlay
