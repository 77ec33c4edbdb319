#include <KokkosBlas1_axpby.hpp>

#include "routines/update/front_ends.hpp"
#include "support/scoped_settings.hpp"

namespace inlay::test {
namespace {

TEST(Axpby, KokkosBlasReachesItWithEveryFormOfFactor) {
  const auto x = matrix(301, 3, get_distinct_value);
  const Kokkos::View<double> device_two("two");
  const Kokkos::View<double, Kokkos::HostSpace> host_two("two");
  Kokkos::deep_copy(device_two, 2);
  host_two() = 2;
  const auto expect_factor_two = [&](const auto& two) {
    const auto y = matrix<RowMajorMatrix>(301, 3, constant(1));
    EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::axpby(two, x, 3, y); }));
    EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::axpby(DefaultSpace(), -1, x, two, y); }));
    EXPECT_TRUE(has(y, [](Index i, Index j) { return 3. * get_distinct_value(i, j) + 6.; }));
  };
  expect_factor_two(2.F);
  expect_factor_two(device_two);
  expect_factor_two(host_two);
  expect_factor_two(make_factors({2}));
  expect_factor_two(make_factors({2, 2, 2}));
}

TEST(Axpby, AxpyOfComplexVectorsKeepsAnInfinityReal) {
  using Complex = Kokkos::complex<double>;
  const auto x = matrix<Dense<Complex>>(5, 1, constant({0, 1}));
  const auto y = matrix<Dense<Complex>>(5, 1, constant(infinity));
  EXPECT_TRUE(runs_in_inlay([&] {
    KokkosBlas::axpy(Complex(2), Kokkos::subview(x, Kokkos::ALL, 0),
                     Kokkos::subview(y, Kokkos::ALL, 0));
  }));
  EXPECT_TRUE(has(y, constant({infinity, 2})));
}

TEST(Axpby, AZeroFactorInAViewHidesNan) {
  const auto expect_in_layout = []<class View>(const View& /*empty*/) {
    const auto x = matrix<View>(70, 3, [](Index, Index j) { return j == 2 ? quiet_nan : 1; });
    const auto y = matrix<View>(70, 3, [](Index, Index j) { return j == 0 ? quiet_nan : 5; });
    KokkosBlas::axpby(make_factors({2, 2, 0}), x, make_factors({0, 1, 3}), y);
    EXPECT_TRUE(has(y, [](Index, Index j) { return j == 0 ? 2 : j == 1 ? 7 : 15; }));
  };
  expect_in_layout(Dense<>());
  expect_in_layout(RowMajorMatrix());
}

TEST(Axpby, ANegativeZeroSurvivesInEveryLayout) {
  const auto x = matrix(70, 3, constant(-0.));
  const auto expect_sign = [&](const auto& y, const auto& zero) {
    inlay::axpby(1, x, zero, y);
    EXPECT_TRUE(std::signbit(read(y)(69, 2).real()));
    inlay::axpby(zero, x, zero, y);
    EXPECT_FALSE(std::signbit(read(y)(69, 2).real()));
  };
  expect_sign(Dense<>("y", 70, 3), 0);
  expect_sign(RowMajorMatrix("y", 70, 3), make_factors({0, 0, 0}));
}

TEST(Axpby, ExplicitTemplateArgumentsStillReachIt) {
  const Dense<> x("x", 4, 2), y("y", 4, 2);
  EXPECT_TRUE(
      runs_in_inlay([&] { KokkosBlas::axpby<double, Dense<>, double, Dense<>>(1, x, 1, y); }));
  EXPECT_TRUE(runs_in_inlay([&] {
    KokkosBlas::axpby<DefaultSpace, double, Dense<>, double, Dense<>>(DefaultSpace(), 1, x, 1, y);
  }));
}

TEST(Axpby, IrregularFactorViewsFollowTheReleaseOfKokkosKernels) {
  const auto y = matrix(5, 2, constant(1));
  const auto call = [&] { KokkosBlas::axpby(make_factors({}), y, make_factors({3, 3, 9}), y); };
  if (detail::has_lenient_axpby) {
    call();
    EXPECT_TRUE(has(y, constant(3)));
  } else {
    EXPECT_TRUE(fails_with({"alpha has 0 elements"}, call));
  }
}

TEST(Axpby, InPlaceNeedsNoWorkspaceAndAShiftedInputIsReadFirst) {
  const auto y = matrix(3001, 2, get_distinct_value);
  {
    const ScopedSettings no_workspace([](Settings& s) { s.workspace_cap = 0; });
    inlay::axpby(2, y, -1, y);
  }
  inlay::axpby(1, block(y, 0, 0, 3000, 2), 1, block(y, 1, 0, 3000, 2));
  EXPECT_TRUE(has(y, [](Index i, Index j) {
    return get_distinct_value(i, j) + (i > 0 ? get_distinct_value(i - 1, j) : 0);
  }));
}

TEST(Axpby, FactorsThatAreARowOfYAreReadFirst) {
  const auto y = matrix(3001, 2, constant(3));
  inlay::axpby(0, y, Kokkos::subview(y, 0, Kokkos::ALL), y);
  EXPECT_TRUE(has(y, constant(9)));
}

TEST(Axpby, BadExtentsAreNamedAndNothingIsWritten) {
  const auto x = matrix(4, 3, constant(1)), y = matrix(5, 3, constant(7));
  EXPECT_TRUE(fails_with({"KokkosBlas::axpby", "X is 4 x 3", "Y is 5 x 3"},
                         [&] { KokkosBlas::axpby(1, x, 1, y); }));
  EXPECT_TRUE(fails_with({"inlay::axpby", "beta has 2 elements", "3"},
                         [&] { inlay::axpby(1, y, make_factors({1, 2}), y); }));
  EXPECT_TRUE(has(y, constant(7)));
}

TEST(Axpby, OtherElementTypesStayWithKokkosKernels) {
  const Kokkos::View<int*> x("x", 4), y("y", 4);
  Kokkos::deep_copy(x, 2);
  EXPECT_FALSE(runs_in_inlay([&] { KokkosBlas::axpby(3, x, 1, y); }));
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), y)(3), 6);
}

}  // namespace
}  // namespace inlay::test
