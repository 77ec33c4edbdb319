// The sweeps cover shapes and layouts. These are hard matrices, the number of passes, and the API.

#include "inlay/orthogonalize.hpp"

#include <cmath>

#include "routines/orthogonalize/test_traits.hpp"
#include "runtime/testing/check.hpp"
#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/scoped_settings.hpp"
#include "sweep/guarded_operands.hpp"

namespace inlay::test {
namespace {

/// One process with all the rows. It counts the passes that compute inner products.
struct CountingDistribution final : RowDistribution {
  int sum_count = 0;

  void sum(std::span<double> /*values*/) override { ++sum_count; }
};

class Orthogonalize : public testing::TestWithParam<Type> {
 protected:
  using Traits = TestTraits<OrthogonalizeProblem>;

  struct Outcome {
    int rank;
    std::optional<std::string> error;
    std::vector<std::vector<Value>> columns;  ///< Of V
  };

  /// Runs on an orthonormal basis, which `block` may read through `basis`.
  Outcome run_on(Extents extents, const Entries& block, RowDistribution* distribution = nullptr) {
    const Target& target = *get_execution_spaces().front();
    OrthogonalizeProblem op = Traits::make_problem({GetParam()}, extents);
    op.distribution = distribution;
    if (distribution != nullptr) distribution->global_row_count = extents.m;
    const auto operands = op.get_operands();
    const GuardedOperands guarded(operands, {Packing::packed});
    GuardedOperands::Images before = guarded.make_images(), after;
    guarded.bind(before);
    store_entries(op.x, constant(0));
    Traits::prepare_inputs(op, random);
    basis = get_entries(op.basis);
    store_entries(op.x, block);
    const OrthogonalizeProblem input = op;
    const auto exceptions = target.find_exceptions([&] {
      after = guarded.run(target, before, [&] {
        run(target.get_context().space, op);
        Kokkos::fence();
      });
    });
    EXPECT_EQ(exceptions, std::nullopt);
    guarded.bind(after);
    const Snapshot result(operands);
    Outcome outcome{static_cast<int>(result.get_element(4, 0, 0).real()),
                    find_output_error<OrthogonalizeProblem>({{}, op}, input, op, Backend::host),
                    {}};
    for (Index j = 0; j < extents.n; ++j) outcome.columns.push_back(result.get_column(1, j));
    return outcome;
  }

  /// Returns the rank.
  int expect_accurate(Extents extents, const Entries& block,
                      RowDistribution* distribution = nullptr) {
    const Outcome outcome = run_on(extents, block, distribution);
    EXPECT_EQ(outcome.error, std::nullopt) << describe_seed();
    return outcome.rank;
  }

  /// The same value for the same arguments.
  Value get_noise(Index i, Index j) const {
    const auto x = static_cast<double>(i + 1), y = static_cast<double>(j + 1);
    return {std::sin(x * x * y + y * y),
            inlay::is_complex(GetParam()) ? std::cos(x * y * y + x * x) : 0};
  }

  const ElementTraits& traits = get_element_traits(GetParam());
  Random random{"orthogonalize"};
  Entries basis;
};

TEST_P(Orthogonalize, GradedSingularValuesOfAnyRange) {
  constexpr Index b = 8;
  for (const double exponent : {0.25, 0.5, 0.75, 1., 2.}) {
    const int rank = expect_accurate({200, b, 6}, [&](Index i, Index j) {
      Value sum;
      for (Index l = 0; l < b; ++l) {
        sum += get_noise(i, l) * std::pow(traits.epsilon, exponent * l / (b - 1)) *
               get_noise(l, j + b);
      }
      return sum;
    });
    EXPECT_TRUE(exponent > 0.5 || rank == b) << "rank " << rank << " at eps^" << exponent;
  }
}

/// No pivot is small, although the matrix is nearly singular.
TEST_P(Orthogonalize, KahanMatrix) {
  for (const double cosine : {0.3, 0.9, 0.99}) {
    const double sine = std::sqrt(1 - cosine * cosine);
    expect_accurate({40, 16, 0}, [&](Index i, Index j) {
      return i > j ? 0 : std::pow(sine, i) * (i == j ? 1 : -cosine);
    });
  }
}

TEST_P(Orthogonalize, MonomialKrylovBlock) {
  expect_accurate({120, 24, 3},
                  [](Index i, Index j) { return std::pow(static_cast<double>(i + 1) / 120, j); });
}

TEST_P(Orthogonalize, DependentColumnsAreReplacedAndNotCounted) {
  const auto block = [&](Index i, Index j) {
    if (j == 0) return Value();
    if (j == 2) return basis(i, 1) - 2. * basis(i, 3);
    return j == 4 ? get_noise(i, 1) + basis(i, 0) : get_noise(i, j == 5 ? 3 : j);
  };
  EXPECT_EQ(expect_accurate({300, 7, 5}, block), 3);
  EXPECT_EQ(expect_accurate({12, 7, 5}, block), 3);
  EXPECT_EQ(expect_accurate({50, 20, 2}, constant(0)), 0);
  EXPECT_EQ(expect_accurate({50, 20, 0}, constant(1)), 1);
}

TEST_P(Orthogonalize, ColumnsBeyondTheRowsBecomeZero) {
  const auto block = [&](Index i, Index j) { return get_noise(i, j); };
  EXPECT_EQ(expect_accurate({9, 6, 5}, block), 4);
  EXPECT_EQ(expect_accurate({5, 1, 5}, block), 0);
  EXPECT_EQ(expect_accurate({0, 3, 0}, block), 0);
  EXPECT_EQ(expect_accurate({9, 0, 2}, block), 0);
}

TEST_P(Orthogonalize, ColumnsNearOverflowAndUnderflow) {
  const double large = std::ldexp(1, traits.max_exponent - 6);
  const double scales[] = {large, 1 / large, 1, traits.denorm_min * 1000, std::sqrt(large)};
  EXPECT_EQ(
      expect_accurate({100, 5, 4}, [&](Index i, Index j) { return scales[j] * get_noise(i, j); }),
      5);
}

TEST_P(Orthogonalize, AColumnThatIsNotFiniteSparesThoseBeforeIt) {
  const auto finite = [&](Index i, Index j) { return get_noise(i, j); };
  for (const double value : {INFINITY, NAN}) {
    const Outcome outcome = run_on(
        {60, 3, 0}, [&](Index i, Index j) { return i == 7 && j == 1 ? value : finite(i, j); });
    double squares = 0;
    for (const Value element : outcome.columns[0]) squares += std::norm(element);
    EXPECT_NEAR(squares, 1, 30 * traits.epsilon);
    EXPECT_TRUE(std::isnan(outcome.columns[1][0].real()));
    EXPECT_TRUE(std::isnan(outcome.columns[2][0].real()));
  }
}

TEST_P(Orthogonalize, ABasisWiderThanATile) {
  EXPECT_EQ(expect_accurate({600, 3, 517}, [&](Index i, Index j) { return get_noise(i, j); }), 3);
}

TEST_P(Orthogonalize, NeedsOneSumIfNothingCancelsAndOtherwiseTwo) {
  for (const Index b : {1, 6}) {
    for (const double weight : {0, 100}) {
      CountingDistribution distribution;
      expect_accurate(
          {4000, b, 9}, [&](Index i, Index j) { return get_noise(i, j) + weight * basis(i, j); },
          &distribution);
      EXPECT_EQ(distribution.sum_count, weight == 0 ? 1 : 2) << "b = " << b;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Orthogonalize, testing::ValuesIn(blas_types),
                         testing::PrintToStringParamName());

/// Each call takes the earlier results as its basis, so errors could build up.
TEST(OrthogonalizeViews, AnArnoldiBasisStaysOrthogonal) {
  constexpr Index n = 400, step_count = 120;
  const Kokkos::DefaultExecutionSpace space;
  const auto v = matrix(n, step_count, constant(1));
  const Dense<> h("H", step_count, step_count);
  for (Index j = 0; j < step_count; ++j) {
    const auto x = Kokkos::subview(v, Kokkos::ALL, std::pair(j, j + 1));
    if (j > 0) {
      const Entries previous = read(Kokkos::subview(v, Kokkos::ALL, std::pair(j - 1, j)));
      write(x, [&](Index i, Index) { return previous(i, 0) * std::pow(1.02, i); });
    }
    const std::pair<Index, Index> earlier(0, j);
    const int rank = inlay::orthogonalize(space, Kokkos::subview(v, Kokkos::ALL, earlier),
                                          Kokkos::subview(v, Kokkos::ALL, j),
                                          Kokkos::subview(h, earlier, j), Kokkos::subview(h, j, j));
    ASSERT_EQ(rank, 1);
  }
  const Entries result = read(v);
  for (Index j = 0; j < step_count; ++j) {
    for (Index l = 0; l <= j; ++l) {
      long double sum = 0;
      for (Index i = 0; i < n; ++i)
        sum += static_cast<long double>(result(i, l).real()) * result(i, j).real();
      ASSERT_NEAR(sum, l == j ? 1 : 0, 30 * 0x1p-52) << "columns " << l << " and " << j;
    }
  }
}

TEST(OrthogonalizeViews, TheRankCanStayInDeviceMemory) {
  const auto q = matrix(4, 1, [](Index i, Index) { return i == 0 ? 1. : 0.; });
  const auto x = matrix(4, 2, [](Index i, Index j) {
    return i == 0 ? 3. : i == 1 ? 4. * (j + 1) : 0.;
  });
  const Dense<> c("C", 1, 2), r("R", 2, 2);
  const Kokkos::View<int> rank("rank");
  orthogonalize(Kokkos::DefaultExecutionSpace(), q, x, c, r, rank);
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), rank)(), 1);
  EXPECT_NEAR(read(c)(0, 1).real(), 3, 1e-14);
  EXPECT_NEAR(read(r)(0, 1).real(), 8, 1e-14);
  EXPECT_EQ(read(r)(1, 1), 0.);
}

TEST(OrthogonalizeViews, ABlockThatIsPartOfTheBasisIsReadFirst) {
  const auto q = matrix(6, 2, [](Index i, Index j) { return i == j ? 1. : 0.; });
  const Dense<> c("C", 2, 1), r("R", 1, 1);
  EXPECT_EQ(orthogonalize(q, Kokkos::subview(q, Kokkos::ALL, std::pair(1, 2)), c, r), 0);
  EXPECT_NEAR(read(c)(1, 0).real(), 1, 1e-14);
  EXPECT_NEAR(read(q)(1, 1).real(), 0, 1e-14);
}

TEST(OrthogonalizeViews, BadArgumentsThrow) {
  const Dense<> q("Q", 9, 3), x("X", 9, 2), c("C", 3, 2), r("R", 2, 2);
  EXPECT_TRUE(fails_with({"inlay::orthogonalize", "C is 2 x 2", "k x b"},
                         [&] { orthogonalize(q, x, r, r); }));
  EXPECT_TRUE(fails_with({"both written"}, [&] {
    orthogonalize(q, x, c, Kokkos::subview(c, std::pair(0, 2), Kokkos::ALL));
  }));
  const ScopedSettings capped([](Settings& s) { s.workspace_cap = 0; });
  EXPECT_TRUE(fails_with({"workspace_cap"}, [&] { orthogonalize(q, x, c, r); }));
}

}  // namespace
}  // namespace inlay::test
