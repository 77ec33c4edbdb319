#include "inlay/rotations.hpp"

#include "routines/update/front_ends.hpp"

#if __has_include(<KokkosBlas1_rot.hpp>)
#include <KokkosBlas1_rot.hpp>
#include <KokkosBlas1_swap.hpp>
#else
// This release of Kokkos Kernels lacks the routines, but the overloads are complete without them.
#include "inlay/kokkoskernels/rotations.hpp"
#endif

namespace inlay::test {
namespace {

TEST(Swap, ExchangesTwoColumnsOfOneMatrix) {
  const auto a = matrix<RowMajorMatrix>(301, 3, get_distinct_value);
  const auto x = get_column(a, 0), y = get_column(a, 1), z = get_column(a, 2);
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::swap(x, y); }, "rotation."));
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::swap(DefaultSpace(), y, z); }, "rotation."));
  inlay::swap(z, z);
  EXPECT_TRUE(has(a, [](Index i, Index j) { return get_distinct_value(i, (j + 1) % 3); }));
}

TEST(Rot, TakesRealAndComplexViewsAndScalars) {
  const auto a = matrix<ComplexMatrix>(70, 2, [](Index, Index j) { return j == 0 ? 1 : 10; });
  const auto x = get_column(a, 0), y = get_column(a, 1);
  const auto expect_columns = [&](Value first, Value second) {
    EXPECT_TRUE(has(a, [=](Index, Index j) { return j == 0 ? first : second; }));
  };
  const Kokkos::View<double> c("c");
  const Kokkos::View<Kokkos::complex<double>> s("s");
  Kokkos::deep_copy(c, 2);
  Kokkos::deep_copy(s, Kokkos::complex<double>(0, 3));
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::rot(x, y, c, s); }, "rotation."));
  expect_columns({2, 30}, {20, -3});
  EXPECT_TRUE(runs_in_inlay([&] { KokkosBlas::rot(DefaultSpace(), x, y, c, c); }, "rotation."));
  expect_columns({44, 54}, {36, -66});
  inlay::rot(x, y, 0, 1);
  expect_columns({36, -66}, {-44, -54});
}

TEST(Rot, FactorsThatAreElementsOfXAreReadFirst) {
  const auto a = matrix(30001, 2, constant(2));
  inlay::rot(get_column(a, 0), get_column(a, 1), Kokkos::subview(a, 0, 0),
             Kokkos::subview(a, 1, 0));
  EXPECT_TRUE(has(a, [](Index, Index j) { return j == 0 ? 8 : 0; }));
}

TEST(Swap, TakesTheDiagonalAndTheAntidiagonalOfOneMatrix) {
  const auto a = matrix(16, 1, [](Index i, Index) { return double(i); });
  using Vector = Kokkos::View<double*, Kokkos::LayoutStride, DefaultSpace>;
  KokkosBlas::swap(Vector(a.data(), Kokkos::LayoutStride(4, 5)),
                   Vector(a.data() + 3, Kokkos::LayoutStride(4, 3)));
  EXPECT_TRUE(has(a, [](Index i, Index) {
    constexpr double expected[] = {3, 1, 2, 0, 4, 6, 5, 7, 8, 10, 9, 11, 15, 13, 14, 12};
    return expected[i];
  }));
}

TEST(Rotations, BadArgumentsAreNamedAndNothingIsWritten) {
  const auto a = matrix(6, 1, get_distinct_value);
  const auto get_range = [&](int begin, int end) {
    return Kokkos::subview(a, std::pair(begin, end), 0);
  };
  EXPECT_TRUE(fails_with({"KokkosBlas::swap", "X is 2 x 1", "Y is 3 x 1"},
                         [&] { KokkosBlas::swap(get_range(0, 2), get_range(3, 6)); }));
  EXPECT_TRUE(fails_with({"inlay::rot", "overlap"},
                         [&] { inlay::rot(get_range(0, 4), get_range(1, 5), 2, 3); }));
  EXPECT_TRUE(has(a, get_distinct_value));
}

}  // namespace
}  // namespace inlay::test
