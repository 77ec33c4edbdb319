#pragma once

#include "inlay/mixed_problem.hpp"
#include "routines/gemm/test_traits.hpp"

namespace inlay {

template <>
struct TestTraits<MixedProblem> : test::DefaultTraits<MixedProblem> {
  static constexpr const char* output_name = "C";

  /// The type of the signature is that of C.
  static MixedProblem make_problem(test::Signature signature, test::Extents extents);
  static test::TestCase<MixedProblem> make_random_case(test::RandomGenerator& random,
                                                       test::Signature signature,
                                                       test::Extents extents);
  static test::Extents make_random_extents(test::RandomGenerator& random, Index max_size) {
    return test::make_random_product_extents(random, max_size, 4 * max_size);
  }

  static test::Expected compute_reference(const MixedProblem& problem, test::OperandSlices slices);
  static double get_error_bound(const test::TestCase<MixedProblem>& test_case,
                                std::span<const test::Entries> entries, Backend backend);

  /// "N", or "T" for a transposed A; "beta=0" or "beta=1".
  static bool apply_benchmark_option(MixedProblem& problem, std::string_view option);
};

}  // namespace inlay
