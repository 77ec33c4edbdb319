// The host kernels of trsm and trmm at sizes that the sweep does not reach.

#include <cmath>
#include <complex>

#include "inlay/triangular.hpp"
#include "support/host_routines.hpp"

namespace inlay::test {
namespace {

struct TriangularShape {
  Index order, column_count;
};

/// The tall kernel with 4 and 8 rows; the panel kernel with a in place, packed, and in several
/// leaves; the column kernel in several leaves; four vectors in one group, for each vector width.
constexpr TriangularShape host_shapes[] = {{3, 1031}, {7, 1027},  {8, 261}, {33, 301}, {210, 101},
                                           {301, 27}, {204, 331}, {9, 16},  {5, 32},   {1029, 1}};

class HostTriangular : public PinnedHostRoutines {
 protected:
  /// Small integers and a diagonal of powers of two make every result exact, in any order of
  /// summation. The product is checked against a weighted sum of the columns.
  template <class T>
  void expect_exact_round_trip(TriangularShape shape, int variant) const {
    const auto [order, column_count] = shape;
    const Part part = variant % 2 == 0 ? Part::lower : Part::upper;
    const auto make_element = [](Index real, Index imag) {
      if constexpr (std::is_arithmetic_v<T>) {
        return static_cast<T>(real);
      } else {
        return T(real, imag);
      }
    };
    std::vector<T> a_values(order * order, T(NAN)), b_values(order * column_count);
    const Matrix a = make_matrix(a_values, order, order, variant / 2 % 2 == 1);
    const Matrix b = make_matrix(b_values, order, column_count, variant / 4 == 1);
    for (Index i = 0; i < order; ++i) {
      for (Index j = 0; j < order; ++j) {
        if (contains(part, i, j)) a.as<T>()(i, j) = make_element((i + 3 * j) % 5 - 2, i % 3 - 1);
      }
      a.as<T>()(i, i) = make_element(i % 2 == 0 ? 2 : -4, 0);
      for (Index j = 0; j < column_count; ++j)
        b.as<T>()(i, j) = make_element((2 * i + j) % 7 - 3, (i + j) % 3 - 1);
    }
    const auto sum_columns = [&] {
      std::vector<Value> sums(b.rows);
      for (Index i = 0; i < b.rows; ++i) {
        for (Index j = 0; j < b.cols; ++j)
          sums[i] += Value(b.as<T>()(i, j)) * static_cast<double>(j + 1);
      }
      return sums;
    };
    const std::vector<T> original = b_values;
    const std::vector<Value> sums = sum_columns();
    std::vector<Value> expected_sums(order);
    for (Index i = 0; i < order; ++i) {
      for (Index j = 0; j < order; ++j) {
        if (contains(part, i, j)) expected_sums[i] += Value(a.as<T>()(i, j)) * sums[j];
      }
    }

    auto problem = TriangularProblem::make_left("test", TriangularRoutine::trmm, part, a, b);
    run(space, problem);
    EXPECT_TRUE(sum_columns() == expected_sums) << problem;
    problem.routine = TriangularRoutine::trsm;
    run(space, problem);
    EXPECT_TRUE(b_values == original) << problem;
  }
};

TEST_P(HostTriangular, SolveUndoesTheProductExactly) {
  for (const TriangularShape shape : host_shapes) {
    for (int variant = 0; variant < 8; ++variant) {
      if (shape.order > 1000 && variant % 3 != 0) continue;
      variant % 3 == 0   ? expect_exact_round_trip<double>(shape, variant)
      : variant % 3 == 1 ? expect_exact_round_trip<float>(shape, variant)
                         : expect_exact_round_trip<std::complex<float>>(shape, variant);
    }
  }
}

TEST_P(HostTriangular, TallProductAppliesANegativeAlpha) {
  constexpr Index column_count = 1001;
  std::vector<double> a_values{2, 3, NAN, 5};
  for (const Part part : {Part::lower, Part::strictly_lower}) {
    std::vector<double> b_values(2 * column_count, 1);
    run(space, TriangularProblem::make_left("test", TriangularRoutine::trmm, part,
                                            make_matrix(a_values, 2, 2),
                                            make_matrix(b_values, 2, column_count), {-1}));
    for (Index j = 0; j < column_count; ++j) {
      ASSERT_EQ(b_values[2 * j], part == Part::lower ? -2 : -1) << "column " << j;
      ASSERT_EQ(b_values[2 * j + 1], part == Part::lower ? -8 : -4) << "column " << j;
    }
  }
}

TEST_P(HostTriangular, KeepsTheExecutionContract) {
  for (const auto [order, column_count] :
       {TriangularShape{7, 20011}, {45, 1001}, {530, 259}, {600, 2}}) {
    std::vector<double> a_values = make_random_values(order * order);
    for (Index i = 0; i < order; ++i) a_values[i * (order + 1)] += static_cast<double>(order);
    const std::vector<double> b_values = make_random_values(order * column_count);
    for (const bool by_rows : {false, true}) {
      expect_execution_contract([&, rows = order, cols = column_count] {
        std::vector<double> x = b_values;
        run(space, TriangularProblem::make_left("test", TriangularRoutine::trsm, Part::upper,
                                                make_matrix(a_values, rows, rows),
                                                make_matrix(x, rows, cols, by_rows)));
        return x;
      });
    }
  }
}

TEST_P(HostTriangular, TallSolveScalesASubnormalOrHugeDiagonal) {
  constexpr Index column_count = 1001;
  std::vector<double> a_values{0x1p-1060, 0, 0, 0x1.8p1023}, b_values;
  for (Index j = 0; j < column_count; ++j) b_values.insert(b_values.end(), {0x1p-1058, 0x1.8p1022});
  const auto problem = TriangularProblem::make_left("test", TriangularRoutine::trsm, Part::lower,
                                                    make_matrix(a_values, 2, 2),
                                                    make_matrix(b_values, 2, column_count));
  EXPECT_TRUE(raises_no_exception([&] { run(space, problem); }));
  for (Index j = 0; j < column_count; ++j) {
    ASSERT_EQ(b_values[2 * j], 4) << "column " << j;
    ASSERT_DOUBLE_EQ(b_values[2 * j + 1], 0.5) << "column " << j;
  }
}

INSTANTIATE_TEST_SUITE_P(, HostTriangular, testing::Values("avx512", "avx2", "baseline"),
                         get_parameter_name);

}  // namespace
}  // namespace inlay::test
