#pragma once

#include "inlay/triangular.hpp"
#include "runtime/testing/test_traits.hpp"

namespace inlay {

/// The extents are those of B. The triangle is on its left, unless a benchmark case says "right".
template <>
struct TestTraits<TriangularProblem> : test::DefaultTraits<TriangularProblem> {
  using Op = TriangularProblem;
  static constexpr const char* output_name = "B";
  static constexpr bool overwrites_input = true;

  static Op make_problem(test::Signature signature, test::Extents extents);
  static test::Extents make_random_extents(test::RandomGenerator& random, Index max_size);
  static test::TestCase<Op> make_random_case(test::RandomGenerator& random,
                                             test::Signature signature, test::Extents extents);
  static bool has_dominant_diagonal(const Op& /*op*/, std::size_t operand) { return operand == 0; }

  /// Makes some triangles ill-conditioned, and some badly scaled.
  static void prepare_inputs(const Op& op, test::RandomGenerator& random);

  /// For trsm, the componentwise backward error.
  static test::ElementError find_max_residual(const Op& op, const test::Snapshot& before,
                                              const test::Snapshot& after,
                                              std::span<const test::Position> samples);

  /// "left" or "right", which must come first; "lower" or "upper"; "unit"; "N", "T" or "C".
  static bool apply_benchmark_option(Op& op, std::string_view option);
};

template <>
struct TestTraits<TrtriProblem> : test::DefaultTraits<TrtriProblem> {
  using Op = TrtriProblem;
  static constexpr const char* output_name = "A";
  static constexpr bool overwrites_input = true;

  static Op make_problem(test::Signature signature, test::Extents extents);
  static test::Extents make_random_extents(test::RandomGenerator& random, Index max_size);
  static test::TestCase<Op> make_random_case(test::RandomGenerator& random,
                                             test::Signature signature, test::Extents extents);
  static bool has_dominant_diagonal(const Op& /*op*/, std::size_t /*operand*/) { return true; }
  static void prepare_inputs(const Op& op, test::RandomGenerator& random);

  /// The componentwise left residual, |X A - I| over |X| |A|.
  static test::ElementError find_max_residual(const Op& op, const test::Snapshot& before,
                                              const test::Snapshot& after,
                                              std::span<const test::Position> samples);

  /// "lower", "upper" and "unit".
  static bool apply_benchmark_option(Op& op, std::string_view option);
};

}  // namespace inlay
