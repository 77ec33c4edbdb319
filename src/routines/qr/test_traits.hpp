#pragma once

#include "inlay/qr.hpp"
#include "runtime/testing/random_generator.hpp"
#include "runtime/testing/test_traits.hpp"

namespace inlay {
namespace qr {

enum class MatrixKind : std::uint8_t {
  random,
  graded,           ///< Singular values from 1 to epsilon
  graded_columns,   ///< With norms all over the range of the type
  graded_rows,      ///< From 1 to epsilon squared
  monomials,        ///< A Vandermonde matrix, like a Krylov basis
  nearly_singular,  ///< The last column is the first, to a few ulps
  rank_two,         ///< Exactly, in small integers
  ones,
  zero_columns,
  triangular,
  near_underflow,
  subnormal,
  near_overflow
};

inline constexpr int matrix_kind_count = static_cast<int>(MatrixKind::near_overflow) + 1;

/// Fills `a`, which is in host memory.
void fill_test_matrix(const Matrix& a, MatrixKind kind, test::RandomGenerator& random);

}  // namespace qr

/// Errors count in epsilon times the norm of the column. In place of LAPACK's factor of m, geqrf
/// has min(sqrt(m), 32), and the others none.
template <>
struct TestTraits<QrProblem> : test::DefaultTraits<QrProblem> {
  static constexpr double error_threshold = 30;
  static constexpr bool overwrites_input = true;

  /// The output is m x n, and gemqr has k reflectors.
  static QrProblem make_problem(test::Signature signature, test::Extents extents);
  static test::Extents make_random_extents(test::RandomGenerator& random, Index max_size);
  static test::TestCase<QrProblem> make_random_case(test::RandomGenerator& random,
                                                    test::Signature signature,
                                                    test::Extents extents);
  static void prepare_inputs(const QrProblem& problem, test::RandomGenerator& random);
  static void prepare_benchmark_inputs(const QrProblem& problem, const Space& space);
  static test::ElementError find_max_residual(const QrProblem& problem,
                                              const test::Snapshot& before,
                                              const test::Snapshot& after,
                                              std::span<const test::Position> samples);

  /// "C" makes gemqr multiply by the adjoint.
  static bool apply_benchmark_option(QrProblem& problem, std::string_view option);
  static std::vector<QrProblem> get_self_test_problems(const BasicCall<QrProblem>& call);
};

}  // namespace inlay
