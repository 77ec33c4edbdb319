#pragma once

#include "inlay/syrk.hpp"
#include "runtime/testing/test_traits.hpp"

namespace inlay {

/// C is m x m, and n is ignored.
template <>
struct TestTraits<SyrkProblem> : test::DefaultTraits<SyrkProblem> {
  static constexpr const char* output_name = "C";

  static SyrkProblem make_problem(test::Signature signature, test::Extents extents);
  static test::TestCase<SyrkProblem> make_random_case(test::RandomGenerator& random,
                                                      test::Signature signature,
                                                      test::Extents extents);
  static test::Extents make_random_extents(test::RandomGenerator& random, Index max_size);

  static test::ElementError find_max_residual(const SyrkProblem& problem,
                                              const test::Snapshot& before,
                                              const test::Snapshot& after,
                                              std::span<const test::Position> samples);
  static double get_error_bound(const test::TestCase<SyrkProblem>& test_case,
                                std::span<const test::Entries> entries, Backend backend);

  static std::vector<SyrkProblem> get_self_test_problems(const BasicCall<SyrkProblem>& call);

  /// "lower" or "upper"; "N", or "T" or "C" for a transposed A; "beta=0" or "beta=1".
  static bool apply_benchmark_option(SyrkProblem& problem, std::string_view option);
};

}  // namespace inlay
