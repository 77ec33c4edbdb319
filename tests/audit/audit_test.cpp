// The audit build, with a component that is wrong by a known amount.

#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_fill.hpp>
#include <KokkosBlas2_gemv.hpp>

#include <cmath>
#include <thread>

#include "audit/fixture.hpp"
#include "inlay/registry.hpp"
#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/scoped_settings.hpp"

namespace inlay::test {
namespace {

using Vector = Kokkos::View<double*, Kokkos::LayoutLeft>;

constexpr Index biased_rows = 7;
double bias = 0;

/// Adds `bias` to alpha, and takes at least 20 ms.
void run_biased(const Call& call) {
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  Problem problem = call.problem;
  problem.alpha.real += bias;
  problem.caller = "unbiased";
  run(call, problem);
}

INLAY_PLUGIN(biased, registry) {
  const auto is_outermost = [](const Call& call) {
    return call.problem.caller != std::string("unbiased");
  };
  registry.add({"gemm.f64.biased",
                builtin_rank_limit,
                {need::m == biased_rows, need::that("an outermost call", is_outermost)},
                &run_biased});
}

template <class T = double>
Kokkos::View<T*, Kokkos::LayoutLeft> make_vector(Index length, T value) {
  const Kokkos::View<T*, Kokkos::LayoutLeft> x("x", length);
  Kokkos::deep_copy(x, value);
  return x;
}

/// An element of y = A x + y, which is 4 (1 + bias) + 1.
double run_accumulating_gemv(Index row_count) {
  const auto a = matrix(row_count, 4, constant(1));
  const Vector x = make_vector(4, 1.), y = make_vector(row_count, 1.);
  KokkosBlas::gemv("N", 1., a, x, 1., y);
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), y)(row_count - 1);
}

TEST_F(Audit, TheModeSelectsTheImplementation) {
  bias = 0.25;
  audit::set_mode(audit::Mode::inlay);
  EXPECT_EQ(run_accumulating_gemv(biased_rows), 6);
  audit::set_mode(audit::Mode::kokkos_kernels);
  EXPECT_EQ(run_accumulating_gemv(biased_rows), 5);
}

TEST_F(Audit, BothLeavesOneResultOfInlayAndReportsTheDifference) {
  bias = 0.25;
  EXPECT_EQ(run_accumulating_gemv(biased_rows), 6);
  EXPECT_EQ(run_accumulating_gemv(9), 5);
  EXPECT_EQ(run_accumulating_gemv(9), 5);
  const std::string report = audit::take_report();

  const ComparedRow biased = find_row(report, "7x4 L, 4 -> 7");
  EXPECT_EQ(biased.call_count, 1);
  EXPECT_EQ(biased.absolute, 1);
  EXPECT_NEAR(biased.relative, 1. / 6, 0.005);
  EXPECT_GE(biased.inlay_seconds, 0.02);
  EXPECT_NEAR(biased.speed_up, biased.kokkos_kernels_seconds / biased.inlay_seconds, 0.011);
  EXPECT_EQ(find_row(report, "9x4 L, 4 -> 9").absolute, 0);
  EXPECT_EQ(find_row(report, "gemv f64").call_count, 3);
  EXPECT_EQ(find_row(report, "gemv f64").absolute, 1);
}

TEST_F(Audit, ANaNOnOneSideIsAnInfiniteDifference) {
  bias = NAN;
  EXPECT_TRUE(std::isnan(run_accumulating_gemv(biased_rows)));
  EXPECT_EQ(find_row(audit::take_report(), "gemv f64").absolute, INFINITY);

  EXPECT_TRUE(std::isnan(KokkosBlas::dot(make_vector(3, 1.), make_vector<double>(3, NAN))));
  EXPECT_EQ(find_row(audit::take_report(), "dot f64").absolute, 0);
}

TEST_F(Audit, ResultsInScalarsAndInViewsOnEitherSideAreCompared) {
  const auto a = matrix(1000, 3, constant(2));
  const Kokkos::View<double*, Kokkos::LayoutLeft, Kokkos::HostSpace> on_host("on host", 3);
  const Vector on_device("on device", 3);
  EXPECT_EQ(KokkosBlas::dot(make_vector(5, 2.), make_vector(5, 3.)), 30);
  KokkosBlas::dot(on_host, a, a);
  EXPECT_EQ(on_host(2), 4000);
  KokkosBlas::dot(on_device, a, a);
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), on_device)(2), 4000);
  const ComparedRow row = find_row(audit::take_report(), "dot f64");
  EXPECT_EQ(row.call_count, 3);
  EXPECT_EQ(row.absolute, 0);
}

TEST_F(Audit, KokkosKernelsRunsWithoutAnyComponentOfInlay) {
  const ScopedSettings excluded([](Settings& s) { s.exclude = {"gemm", "reduce"}; });
  const Vector x = make_vector(5, 2.);
  EXPECT_TRUE(fails_with({"KokkosBlas::dot", "nothing can run"}, [&] { KokkosBlas::dot(x, x); }));
  audit::set_mode(audit::Mode::kokkos_kernels);
  EXPECT_EQ(KokkosBlas::dot(x, x), 20);
}

TEST_F(Audit, CallsThatAreNotServedAreListedWithTheReason) {
  const auto integers = make_vector(5, 2);
  const Vector x = make_vector(5, 0.);
  KokkosBlas::fill(x, 3.);
  EXPECT_EQ(KokkosBlas::dot(integers, integers), 20);
  EXPECT_EQ(KokkosBlas::dot(integers, integers), 20);
  const auto y = make_vector(5, 0.F);
  KokkosBlas::gemv("N", 1., matrix(5, 5, constant(1)), x, 0.F, y);
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), y)(4), 15);
  const std::string report = audit::take_report();
  for (const char* row :
       {R"( 2 +\S+ +dot\(int\*, int\*\) on \w+ +unsupported element type int\n)",
        R"( 1 +\S+ +gemv\(double\*\*, double\*, float\*\) on \w+ +unsupported comb)",
        R"( 1 +\S+ +fill\(double\*\) on \w+ +the routine stays with Kokkos)"}) {
    EXPECT_TRUE(std::regex_search(report, std::regex(row))) << row << '\n' << report;
  }
}

}  // namespace
}  // namespace inlay::test
