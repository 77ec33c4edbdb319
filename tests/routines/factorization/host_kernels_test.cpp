// The host kernels of potrf and gesv with several panels, threads and workspace caps.

#include <tuple>

#include "inlay/factorization_problem.hpp"
#include "support/host_routines.hpp"

namespace inlay::test {
namespace {

using HostFactorization = PinnedHostRoutines;

TEST_P(HostFactorization, CholeskyKeepsTheExecutionContract) {
  for (const Index order : {13, 411}) {
    std::vector<double> values = make_random_values(order * order);
    for (Index i = 0; i < order; ++i) values[i * (order + 1)] += static_cast<double>(order);
    for (const Part part : {Part::lower, Part::upper}) {
      expect_execution_contract([&] {
        std::vector<double> a = values;
        run(space, CholeskyProblem{"test", part, make_matrix(a, order, order)});
        return a;
      });
    }
  }
}

/// The scale makes any product of two elements of U overflow, so no lane may compute one.
TEST_P(HostFactorization, LuKeepsTheExecutionContract) {
  for (const Index order : {13, 333}) {
    std::vector<double> values = make_random_values(order * order);
    for (double& value : values) value *= 0x1p900;
    for (const bool by_rows : {false, true}) {
      expect_execution_contract([&] {
        std::vector<double> a = values, b(order, 1);
        std::vector<int> pivots(order);
        const Matrix pivot_column{pivots.data(), order, 1, 1, order, false, Type::i32};
        run(space, LuProblem{"test",
                             make_matrix(a, order, order, by_rows),
                             pivot_column,
                             {},
                             make_matrix(b, order, 1)});
        return std::tuple(a, b, pivots);
      });
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, HostFactorization, testing::Values("avx512", "avx2", "baseline"),
                         get_parameter_name);

}  // namespace
}  // namespace inlay::test
