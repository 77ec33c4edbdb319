// GEMM of a matrix with its own transpose.

#include "inlay/gemm.hpp"
#include "inlay/signals.hpp"
#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/scoped_settings.hpp"

namespace inlay::test {
namespace {

ScopedSettings pin_gram(std::size_t workspace_cap = Settings().workspace_cap) {
  return ScopedSettings([&](Settings& settings) {
    settings.pin = {"gemm.f64.gram", "gemm.c64.gram"};
    settings.workspace_cap = workspace_cap;
  });
}

template <class A>
bool selects_gram(const A& a, const A& b, double beta = 0) {
  const A c("C", a.extent(1), b.extent(1));
  const std::string choice =
      explain(Kokkos::DefaultExecutionSpace(), gemm_problem("T", "N", 1, a, b, beta, c));
  return choice.find(".gram.") < choice.find(" runs");
}

TEST(Gram, IsSelectedForALargeMatrixWithItself) {
  const ScopedSettings no_vendor([](Settings& settings) { settings.exclude = {"gemm.vendor"}; });
  const Dense<> a("A", 1100, 1100), small("A", 8, 8);
  EXPECT_TRUE(selects_gram(a, a));
  EXPECT_TRUE(selects_gram(a, a, 1));
  EXPECT_FALSE(selects_gram(a, Dense<>("B", 1100, 1100)));
  EXPECT_FALSE(selects_gram(small, small));

  const ScopedSettings no_workspace([](Settings& settings) { settings.workspace_cap = 0; });
  EXPECT_FALSE(selects_gram(a, a, 1));
}

TEST(Gram, GivesAllOfCForAnyFactors) {
  using Complex = Kokkos::complex<double>;
  const ScopedSettings pinned = pin_gram();
  Random random("gram");
  const auto a = matrix<Dense<Complex>>(37, 37, uniform(random));
  for (const char* trans : {"CN", "NC", "TN", "NT"}) {
    for (const Value alpha : {Value(1), Value(-2), Value(0.5, 2)}) {
      for (const Value beta : {Value(0), Value(1, -3)}) {
        const auto c = matrix<Dense<Complex, Kokkos::LayoutRight>>(37, 37, uniform(random));
        EXPECT_TRUE(computes(trans, alpha, a, a, beta, c, [&] {
          gemm(trans, trans + 1, Complex(alpha), a, a, Complex(beta), c);
        }));
      }
    }
  }
}

TEST(Gram, ComputesInBlocksUnderAWorkspaceCap) {
  constexpr Index n = 530;
  const ScopedSettings pinned = pin_gram(2 * sizeof(double) * 512 * 512);
  const auto a = matrix(2, n, [](Index l, Index i) { return l == 0 ? i : 1; });
  const auto c = matrix(n, n, [](Index i, Index j) { return i - 2 * j; });
  ASSERT_TRUE(selects_gram(a, a, 3));
  gemm("T", "N", 2, a, a, 3, c);
  EXPECT_TRUE(has(c, [](Index i, Index j) { return 2 * (i * j + 1) + 3 * (i - 2 * j); }));
}

TEST(Gram, MayOverwriteItsInput) {
  const ScopedSettings pinned = pin_gram();
  Random random("gram");
  for (const double beta : {0., 1.}) {
    const auto a = matrix(50, 50, uniform(random));
    EXPECT_TRUE(computes("TN", 1, a, a, beta, a, [&] { gemm("T", "N", 1, a, a, beta, a); }));
  }
}

TEST(Gram, LeavesACallWithSignalsToTheTiledKernels) {
  const ScopedSettings pinned = pin_gram();
  const Kokkos::DefaultExecutionSpace space;
  const auto a = matrix(16, 300, constant(1));
  const Dense<> c("C", 300, 300);
  const Problem problem = gemm_problem("T", "N", 1, a, a, 0, c);
  const SignalPlan plan = plan_signals(space, problem, {});
  EXPECT_LT(plan.tile_m() * plan.tile_n(), 300 * 300);
}

TEST(Gram, RunRejectsATriangle) {
  const Dense<> a("A", 4, 4), c("C", 4, 4);
  Problem problem = gemm_problem("T", "N", 1, a, a, 0, c);
  problem.part = Part::lower;
  const Kokkos::DefaultExecutionSpace space;
  EXPECT_TRUE(fails_with({"all of C"}, [&] { run(space_of(space), problem); }));
}

}  // namespace
}  // namespace inlay::test
