// Unusual arguments that must work, and invalid ones that must give a clear error.

#include <KokkosBlas2_gemv.hpp>
#include <KokkosBlas3_gemm.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "inlay/inlay.hpp"
#include "inlay/signals.hpp"
#include "support/errors.hpp"
#include "support/reductions.hpp"
#include "support/scoped_settings.hpp"

namespace inlay::test {
namespace {

using Complex = Kokkos::complex<double>;

TEST(ExplicitTemplateArguments, AreDispatchedToInlay) {
  const DefaultSpace space;
  using Vector = Kokkos::View<double*>;
  using Result = Kokkos::View<double>;
  const Vector x = vector({3, 4}), y("y", 2);
  const Result r("r");
  const Dense<> a("A", 2, 2), c("C", 2, 2);
  const Events events = events_of([&] {
    EXPECT_EQ((KokkosBlas::nrm2<DefaultSpace, Vector>(space, x)), 5);
    EXPECT_EQ(KokkosBlas::nrm2<Vector>(x), 5);
    EXPECT_EQ((KokkosBlas::dot<Vector, Vector>(x, x)), 25);
    KokkosBlas::nrm2<Result, Vector>(r, x);
    KokkosBlas::dot<DefaultSpace, Result, Vector, Vector>(space, r, x, x);
    KokkosBlas::gemv<Dense<>, Vector, Vector>("N", 1, a, x, 0, y);
    KokkosBlas::gemv<DefaultSpace, Dense<>, Vector, Vector>(space, "N", 1, a, x, 0, y);
    KokkosBlas::gemm<Dense<>, Dense<>, Dense<>>("N", "N", 1, a, a, 0, c);
    KokkosBlas::gemm<DefaultSpace, Dense<>, Dense<>, Dense<>>(space, "N", "N", 1, a, a, 0, c);
  });
  const auto is_component = [](const std::string& region) {
    return region.starts_with("gemm.f64.") || region.starts_with("reduce.f64.");
  };
  EXPECT_EQ(std::count_if(events.regions.begin(), events.regions.end(), is_component), 9);
}

TEST(MixedTypes, ExplainSaysWhetherTheyAreServed) {
  const DefaultSpace space;
  const Dense<float> narrow("narrow", 4, 4);
  const Dense<> wide("wide", 4, 4);
  EXPECT_TRUE(mentions(explain(space, gemm_problem("N", "N", 1, narrow, narrow, 0, wide)),
                       {"f32 by f32 to f64", "mixed_gemm.f64.", " runs"}));
  const Problem problem = gemm_problem("N", "N", 1, wide, wide, 0, narrow);
  EXPECT_TRUE(mentions(explain(space, problem), {"f64 to f32", "is not served", "Kokkos Kernels"}));
  EXPECT_TRUE(fails_with({"inlay::gemm", "element type"}, [&] { run(space_of(space), problem); }));
}

/// Uses raw pointers: a Kokkos::complex may be misaligned only if Kokkos is built to allow it.
TEST(MisalignedComplex, OperandsAndResultsAtEightModuloSixteenWork) {
  const DefaultSpace space;
  constexpr Index n = 70;
  const auto memory = vector(4 * n * n + 1, constant(1));  // every element is 1 + i
  const Matrix a{memory.data() + 1, n, n, 1, n, false, Type::c64};
  Matrix c = a;
  c.data = memory.data() + 1 + 2 * n * n;
  run(space_of(space), detail::gemm_problem("gemm", "N", "N", {1}, a, a, {1}, c));
  const auto parts_of_c = Kokkos::subview(memory, std::pair(1 + 2 * n * n, 1 + 4 * n * n));
  EXPECT_TRUE(
      has(as_column(parts_of_c), [](Index i, Index) { return i % 2 == 0 ? 1.0 : 1.0 + 2 * n; }));

  alignas(16) double result[3] = {};
  const Matrix x{a.data, n * n, 1, 1, 1, false, Type::c64};
  const Matrix scalar{result + 1, 1, 1, 1, 1, false, Type::c64};
  run(space_of(space),
      detail::reduction_problem({ReductionKind::dot, "dot", scalar, true, 0, x, x}));
  EXPECT_EQ(result[1], 2 * n * n);
  EXPECT_EQ(result[2], 0);
}

template <class Input, class Output>
Entries multiply_with_infinity(Index m, Index n, Index k) {
  const auto a = matrix<Dense<Complex, Input>>(
      m, k, [](Index i, Index j) { return i + j == 0 ? Value(INFINITY, 0) : Value(1, 1); });
  const auto b = matrix<Dense<Complex, Input>>(k, n, constant({1, 1}));
  const Dense<Complex, Output> c("C", m, n);
  gemm("N", "N", 1, a, b, 0, c);
  return read(c);
}

TEST(ComplexInfinity, PropagatesAlikeInEveryLayout) {
  using Left = Kokkos::LayoutLeft;
  using Right = Kokkos::LayoutRight;
  for (const auto& [m, n, k] : {std::array<Index, 3>{2, 2, 2},
                                {300, 1, 70},
                                {20001, 3, 3},
                                {3, 3, 20001},
                                {200, 200, 200}}) {
    const Entries expected = multiply_with_infinity<Left, Left>(m, n, k);
    EXPECT_FALSE(std::isfinite(expected(0, 0).real()));
    EXPECT_EQ(expected(1, 0), Value(0, 2.0 * k));
    EXPECT_TRUE(same_entries(m, n, multiply_with_infinity<Left, Right>(m, n, k), expected));
    EXPECT_TRUE(same_entries(m, n, multiply_with_infinity<Right, Left>(m, n, k), expected));
    EXPECT_TRUE(same_entries(m, n, multiply_with_infinity<Right, Right>(m, n, k), expected));
  }
}

TEST(WeightedNorm, TakesAnyFiniteComplexWeight) {
  const auto get_norm = [](Value x, Value w) {
    return KokkosBlas::nrm2w(vector<Complex>({x}), vector<Complex>({w}));
  };
  EXPECT_DOUBLE_EQ(get_norm({1.5e308, 1.5e308}, {1.5e308, 1.5e308}), 1);
  EXPECT_DOUBLE_EQ(get_norm({0x1p-1074, 0x1p-1074}, {0x1p-1074, 0x1p-1074}), 1);
  EXPECT_DOUBLE_EQ(get_norm({0x3p430, 0x4p430}, {0, 0x1p-510}), 0x5p940);
  EXPECT_DOUBLE_EQ(get_norm({3, 4}, {0, 0x1p1000}), 0x5p-1000);
}

TEST(WeightedNorm, KeepsQuotientsThatUnderflow) {
  EXPECT_EQ(KokkosBlas::nrm2w(vector(1000000, constant(1e-300)), vector(1000000, constant(1e24))),
            1e-321);
}

TEST(BadArguments, AResultViewThatIsNotAllocated) {
  const auto x = vector({3, 4});
  const Kokkos::View<double> on_device;
  const Kokkos::View<double, Kokkos::HostSpace> on_host;
  const Phrases expected{"KokkosBlas::nrm2", "output", "not allocated"};
  EXPECT_TRUE(fails_with(expected, [&] { KokkosBlas::nrm2(on_device, x); }));
  EXPECT_TRUE(fails_with(expected, [&] { KokkosBlas::nrm2(on_host, x); }));
  EXPECT_TRUE(fails_with({"inlay::reduce", "result 1", "not allocated"},
                         [&] { reduce(Each::column, x, into(on_device, op::Sum<double>())); }));
}

TEST(BadArguments, ABatchThatOverlapsItselfOnlyAcrossAllThreeAxes) {
  const Kokkos::View<double***> a("A", 2, 2, 2);
  const Kokkos::View<double*> memory("memory", 8);
  const Kokkos::View<double***, Kokkos::LayoutStride> c(memory.data(),
                                                        Kokkos::LayoutStride(2, 3, 2, 1, 2, 2));
  EXPECT_TRUE(fails_with({"share an address"},
                         [&] { batched_gemm(DefaultSpace(), "N", "N", 1, a, a, 0, c); }));
}

TEST(BadArguments, ATimeoutOfNaN) {
  const DefaultSpace space;
  const Dense<> a("A", 9, 9), c("C", 9, 9);
  const Signals signals(space, plan_signals(space, gemm_problem("N", "N", 1, a, a, 0, c)));
  EXPECT_TRUE(fails_with({"wait_for", "timeout is NaN"}, [&] {
    static_cast<void>(signals.upcoming().wait_for(0, std::chrono::duration<double>(NAN)));
  }));
}

TEST(ExtremeSettings, MaximumTileAndSplitWorkAndLargerTilesAreRejected) {
  constexpr int max_value = std::numeric_limits<int>::max();
  for (const Index n : {1, 5, 200}) {
    for (const int split : {0, max_value}) {
      const auto a = matrix(200, 3000, constant(1)), b = matrix(3000, n, constant(1));
      const Dense<> c("C", 200, n);
      const ScopedSettings extreme([&](Settings& s) {
        s.tile_m = s.tile_n = max_value;
        s.split = split;
      });
      gemm("N", "N", 1, a, b, 0, c);
      EXPECT_TRUE(has(c, constant(3000))) << "n = " << n << ", split = " << split;
    }
  }
  Settings oversized;
  oversized.tile_m = oversized.tile_n = std::numeric_limits<Index>::max();
  EXPECT_TRUE(fails_with({"tile is 9223372036854775807", "at most 2147483647"},
                         [&] { configure(oversized); }));
}

}  // namespace
}  // namespace inlay::test
