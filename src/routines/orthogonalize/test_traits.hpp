#pragma once

#include "inlay/orthogonalize.hpp"
#include "runtime/testing/test_traits.hpp"

namespace inlay {

/// X is m x n, and Q has k columns, but no more than m.
template <>
struct TestTraits<OrthogonalizeProblem> : test::DefaultTraits<OrthogonalizeProblem> {
  using Op = OrthogonalizeProblem;

  static constexpr double error_threshold = 30;
  static constexpr bool overwrites_input = true;

  static Op make_problem(test::Signature signature, test::Extents extents);
  static test::TestCase<Op> make_random_case(test::RandomGenerator& random,
                                             test::Signature signature, test::Extents extents);
  static test::Extents make_random_extents(test::RandomGenerator& random, Index max_size);
  static std::vector<Op> get_self_test_problems(const BasicCall<Op>& call);

  /// Makes the basis orthonormal, and X random, graded, dependent, or nearly in the basis's span.
  static void prepare_inputs(const Op& op, test::RandomGenerator& random);

  /// X gets twice as large a component in the basis's span as outside it, as in a Krylov method.
  static void prepare_benchmark_inputs(const Op& op, const Space& space);

  /// The largest of: each element of [Q V]^H V - I, and the norm of each column of X - Q C - V R
  /// over that of X, both in eps. The structure of R and the rank must be exact.
  static test::ElementError find_max_residual(const Op& op, const test::Snapshot& before,
                                              const test::Snapshot& after,
                                              std::span<const test::Position> samples);
};

}  // namespace inlay
