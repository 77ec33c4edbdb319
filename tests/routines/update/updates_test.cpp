#include <KokkosBlas1_abs.hpp>
#include <KokkosBlas1_mult.hpp>
#include <KokkosBlas1_reciprocal.hpp>
#include <KokkosBlas1_scal.hpp>
#include <KokkosBlas1_update.hpp>
#include <cmath>
#include <complex>

#include "arch/graph.hpp"
#include "routines/update/front_ends.hpp"

namespace inlay::test {
namespace {

TEST(Axpy, HasATwinThatTakesStdComplex) {
  using Complex = std::complex<float>;
  const auto x = matrix<Dense<Kokkos::complex<float>>>(9, 1, constant({1, 2}));
  const Kokkos::View<Complex*> y(reinterpret_cast<Complex*>(x.data()), 9);
  inlay::axpy(Complex(0, 1), y, y);
  EXPECT_TRUE(has(x, constant({-1, 3})));
}

TEST(Scal, ScalesATallRowMajorMatrixByColumn) {
  for (const double middle : {0., -3.}) {
    const auto get_value = [=](Index i, Index j) {
      return j == 1 && middle == 0 ? Value(quiet_nan) : Value(get_distinct_value(i, j));
    };
    const auto x = matrix<RowMajorMatrix>(301, 3, get_value);
    inlay::scal(x, make_factors({2, middle, 1}), x);
    EXPECT_TRUE(has(x, [=](Index i, Index j) {
      return (j == 0 ? 2 : j == 1 ? middle : 1) * get_distinct_value(i, j);
    }));
  }
}

TEST(Scal, KokkosBlasReachesItWithEveryFormOfFactor) {
  const auto x = matrix(301, 3, get_distinct_value);
  const Kokkos::View<double> device_two("two");
  const Kokkos::View<float, Kokkos::HostSpace> host_two("two");
  Kokkos::deep_copy(device_two, 2);
  host_two() = 2;
  const auto expect_factor_two = [&](const auto& two) {
    const auto r = matrix<RowMajorMatrix>(301, 3, constant(quiet_nan));
    EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::scal(r, two, x); }));
    EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::scal(DefaultSpace(), r, two, r); }));
    inlay::scal(r, -1, r);
    EXPECT_TRUE(has(r, [](Index i, Index j) { return -4. * get_distinct_value(i, j); }));
  };
  expect_factor_two(2);
  expect_factor_two(device_two);
  expect_factor_two(host_two);
  expect_factor_two(make_factors({2, 2, 2}));
}

#if INLAY_HAS_GPU && KOKKOS_VERSION >= 40000
TEST(Scal, AFactorInSharedMemoryIsReadInStreamOrder) {
  const auto x = matrix(301, 3, constant(1));
  const Kokkos::View<double, Kokkos::SharedHostPinnedSpace> factor("factor");
  const auto space = new_instance();
  Kokkos::fence();
  const CapturedGraph graph(*space, [&] { KokkosBlas::scal(*space, x, factor, x); });
  factor() = 3;
  graph.launch(*space);
  EXPECT_TRUE(has(x, constant(3)));
}
#endif

TEST(Scal, OnlyKokkosBlasTakesAnEmptyOrLongViewOfFactors) {
  const auto x = matrix(5, 2, constant(1));
  KokkosBlas::scal(x, make_factors({3, 3, 9}), x);
  EXPECT_TRUE(fails_with({"inlay::scal", "alpha has 3 elements"},
                         [&] { inlay::scal(x, make_factors({3, 3, 9}), x); }));
  EXPECT_TRUE(has(x, constant(3)));
  KokkosBlas::scal(x, make_factors({}), x);
  EXPECT_TRUE(has(x, constant(0)));
}

TEST(Update, EachFactorScalesItsOwnOperandAndZeroHidesNan) {
  const auto x = matrix(70, 3, constant(1)), nans = matrix(70, 3, constant(quiet_nan));
  const auto y = matrix<RowMajorMatrix>(70, 3, constant(10));
  const auto z = matrix(70, 3, constant(100));
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::update(1, x, 2, y, 3, z); }));
  EXPECT_TRUE(has(z, constant(321)));
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::update(DefaultSpace(), 0, nans, 1, y, 1, z); }));
  inlay::update(2, z, 0, nans, 0, nans);
  EXPECT_TRUE(has(nans, constant(662)));
}

TEST(Mult, ScalesEachRow) {
  const auto a = matrix(70, 1, get_distinct_value), x = matrix(70, 3, get_distinct_value);
  const auto y = matrix<RowMajorMatrix>(70, 3, constant(quiet_nan));
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::mult(0, y, 2, get_column(a), x); }));
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::mult(DefaultSpace(), 3, y, -1, get_column(a), x); }));
  EXPECT_TRUE(has(y, [](Index i, Index j) { return 5. * double(i) * get_distinct_value(i, j); }));
}

TEST(Mult, AZeroElementOfAIsNotAZeroFactor) {
  const auto x = matrix(70, 3, constant(quiet_nan)), y = matrix(70, 3, constant(1));
  const Kokkos::View<double*> zeros("zeros", 70);
  inlay::mult(2, y, 0, zeros, x);
  EXPECT_TRUE(has(y, constant(2)));
  inlay::mult(2, y, 1, zeros, x);
  EXPECT_TRUE(has(y, constant(quiet_nan)));
}

TEST(Mult, AVectorThatIsAColumnOfYIsReadFirst) {
  const auto y = matrix(3001, 3, constant(3));
  inlay::mult(0, y, 1, get_column(y), y);
  EXPECT_TRUE(has(y, constant(9)));
}

TEST(Abs, AComplexModulusNeitherOverflowsNorUnderflows) {
  const double units[] = {0, 0x1p-1074, 0x1p-600, 1, 0x1p600, 0x1p1021};
  const auto x =
      matrix<ComplexMatrix>(6, 3, [&](Index i, Index) { return Value(-3, 4) * units[i]; });
  const Entries moduli = [&](Index i, Index) { return 5 * units[i]; };
  const Dense<> real("real", 6, 3);
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::abs(real, x); }));
  EXPECT_TRUE(has(real, moduli));
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::abs(DefaultSpace(), x, x); }));
  EXPECT_TRUE(has(x, moduli));

  write(x, constant({quiet_nan, -infinity}));
  inlay::abs(x, x);
  EXPECT_TRUE(has(x, constant(infinity)));
}

TEST(Reciprocal, AComplexOneNeitherOverflowsNorUnderflows) {
  const double units[] = {0x1p-1024, 0x1p-600, 1, 0x1p600, 0x1p1023};
  const auto x =
      matrix<ComplexMatrix>(5, 3, [&](Index i, Index) { return Value(1, 1) * units[i]; });
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::reciprocal(x, x); }));
  EXPECT_TRUE(has(x, [&](Index i, Index) { return Value(0.5 / units[i], -0.5 / units[i]); }));
}

TEST(Reciprocal, OfZeroIsInfinite) {
  const auto real = matrix(5, 1, constant(-0.));
  const ComplexMatrix complex("zeros", 5, 1);
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::reciprocal(DefaultSpace(), real, real); }));
  inlay::reciprocal(complex, complex);
  EXPECT_TRUE(has(real, constant(-infinity)));
  EXPECT_EQ(read(complex)(4, 0).real(), infinity);
}

TEST(Updates, ExplicitTemplateArgumentsStillReachThem) {
  using Vector = Kokkos::View<double*>;
  const Vector x = make_factors({1, 2});
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::scal<Vector, double, Vector>(x, 2, x); }));
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::abs<DefaultSpace, Vector, Vector>({}, x, x); }));
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::mult<Vector, Vector, Vector>(1, x, 1, x, x); }));
}

TEST(Updates, BadExtentsAreNamedAndNothingIsWritten) {
  const auto x = matrix(4, 3, constant(1)), y = matrix(5, 3, constant(7));
  EXPECT_TRUE(fails_with({"KokkosBlas::scal", "X is 4 x 3", "R is 5 x 3"},
                         [&] { KokkosBlas::scal(y, 2, x); }));
  EXPECT_TRUE(fails_with({"KokkosBlas::update", "Y is 4 x 3", "Z is 5 x 3"},
                         [&] { KokkosBlas::update(1, y, 0, x, 1, y); }));
  EXPECT_TRUE(fails_with({"KokkosBlas::mult", "A has 4 elements", "Y is 5 x 3"},
                         [&] { KokkosBlas::mult(1, y, 1, get_column(x), y); }));
  EXPECT_TRUE(fails_with({"inlay::reciprocal", "X is 4 x 3"}, [&] { inlay::reciprocal(y, x); }));
  EXPECT_TRUE(has(y, constant(7)));
}

}  // namespace
}  // namespace inlay::test
