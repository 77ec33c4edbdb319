// The front ends of the factorizations: their conventions, their status and their errors.

#if __has_include(<KokkosLapack_gesv.hpp>)
#include <KokkosLapack_gesv.hpp>
#define INLAY_HAS_KOKKOS_LAPACK_GESV
#endif
#if __has_include(<KokkosLapack_potrf.hpp>)
#include <KokkosLapack_potrf.hpp>
#include <KokkosLapack_potrs.hpp>
#define INLAY_HAS_KOKKOS_LAPACK_POTRF
#endif
#if __has_include(<KokkosLapack_getrs.hpp>)
#include <KokkosLapack_getrf.hpp>
#include <KokkosLapack_getrs.hpp>
#define INLAY_HAS_KOKKOS_LAPACK_GETRF
#endif

#include <limits>

#include "int_views.hpp"
#include "support/errors.hpp"
#include "support/scoped_settings.hpp"
#include "support/tools.hpp"

namespace inlay::test {
namespace {

using RowMajor = Dense<double, Kokkos::LayoutRight>;
constexpr double untouched = std::numeric_limits<double>::quiet_NaN();

Entries from_rows(const std::vector<std::vector<double>>& rows) {
  return [rows](Index i, Index j) { return rows[i][j]; };
}

Value get_identity(Index i, Index j) { return i == j ? 1 : 0; }

TEST(Gesv, SolvesASystemThatNeedsPivoting) {
  const auto a = matrix(2, 2, from_rows({{0, 2}, {4, 1}}));
  const auto b = matrix(2, 1, from_rows({{4}, {6}}));
  const IntVector pivots("pivots", 2);
#ifdef INLAY_HAS_KOKKOS_LAPACK_GESV
  KokkosLapack::gesv(a, Kokkos::subview(b, Kokkos::ALL, 0), pivots);
#else
  EXPECT_EQ(inlay::gesv(a, Kokkos::subview(b, Kokkos::ALL, 0), pivots), 0);
#endif
  EXPECT_TRUE(has(b, from_rows({{1}, {2}})));
  EXPECT_TRUE(has(a, from_rows({{4, 1}, {0, 2}})));
  EXPECT_EQ(read_ints(pivots), std::vector({2, 2}));
}

TEST(Gesv, DoesNotPivotWithoutAViewOfPivots) {
  const auto a = matrix<RowMajor>(2, 2, from_rows({{1, 2}, {4, 10}}));
  const auto b = matrix(2, 1, from_rows({{5}, {24}}));
  EXPECT_EQ(inlay::gesv(a, b, IntVector()), 0);
  EXPECT_TRUE(has(a, from_rows({{1, 2}, {4, 2}})));
  EXPECT_TRUE(has(b, from_rows({{1}, {2}})));
}

#ifdef INLAY_HAS_KOKKOS_LAPACK_GESV
TEST(Gesv, KokkosLapackTakesExtraRowsAsPadding) {
  const auto a = matrix(3, 2, from_rows({{0, 2}, {4, 1}, {9, 9}}));
  const auto b = matrix(3, 2, from_rows({{4, 2}, {6, 5}, {7, 7}}));
  KokkosLapack::gesv(Kokkos::DefaultExecutionSpace(), a, b, IntVector("pivots", 2));
  EXPECT_TRUE(has(b, from_rows({{1, 1}, {2, 1}, {7, 7}})));
}
#endif

#ifdef INLAY_HAS_KOKKOS_LAPACK_POTRF
TEST(Potrf, KokkosLapackReachesItAndThrowsForAnIndefiniteMatrix) {
  auto a = matrix<RowMajor>(2, 2, from_rows({{4, 2}, {untouched, 17}}));
  auto b = matrix(2, 1, from_rows({{8}, {36}}));
  KokkosLapack::potrf("upper", a);
  EXPECT_TRUE(has(a, from_rows({{2, 1}, {untouched, 4}})));
  KokkosLapack::potrs("U", a, b);
  EXPECT_TRUE(has(b, from_rows({{1}, {2}})));

  const auto indefinite = matrix(2, 2, from_rows({{1, 2}, {2, 1}}));
  EXPECT_TRUE(fails_with({"KokkosLapack::potrf", "order 2"},
                         [&] { KokkosLapack::potrf("L", indefinite); }));
}
#endif

#ifdef INLAY_HAS_KOKKOS_LAPACK_GETRF
TEST(Getrf, KokkosLapackReachesItAndSetsOnlyTheFirstElementOfInfo) {
  const auto a = matrix<RowMajor>(2, 2, from_rows({{0, 2}, {4, 1}}));
  const auto b = matrix(2, 1, from_rows({{8}, {4}}));
  const IntVector pivots("pivots", 2), info("info", 2);
  Kokkos::deep_copy(info, 7);
  KokkosLapack::getrf(a, pivots, info);
  EXPECT_EQ(read_ints(info), std::vector({0, 7}));
  Kokkos::deep_copy(info, 7);
  KokkosLapack::getrs("T", a, pivots, b, info);
  EXPECT_EQ(read_ints(info), std::vector({0, 7}));
  EXPECT_TRUE(has(b, from_rows({{1}, {2}})));
  EXPECT_TRUE(fails_with({"KokkosLapack::getrf", "pivots", "2"},
                         [&] { KokkosLapack::getrf(a, IntVector(), info); }));
}
#endif

TEST(Potrf, ReportsTheFirstMinorThatIsNotPositive) {
  const IntVector info("info", 1);
  for (const int order : {1, 17, 64, 65, 150}) {
    for (const double bad : {0., -1., untouched}) {
      const auto get_entry = [&](Index i, Index j) {
        return i == j && (i + 1 == order || i == 149) ? bad : get_identity(i, j);
      };
      EXPECT_EQ(inlay::potrf("L", matrix(150, 150, get_entry)), order);
      inlay::potrf("U", matrix(150, 150, get_entry), info);
      EXPECT_EQ(read_ints(info)[0], order);
    }
  }
}

TEST(Getrf, ReportsTheFirstZeroPivotAndFinishes) {
  for (const int index : {1, 32, 33, 100}) {
    const auto get_entry = [&](Index i, Index j) {
      return j + 1 == index || j == 99 || i > j ? 0. : static_cast<double>(1 + (i + j) % 3);
    };
    const auto a = matrix(100, 100, get_entry);
    const IntVector pivots("pivots", 100);
    EXPECT_EQ(inlay::getrf(a, pivots), index);
    EXPECT_TRUE(has(a, get_entry));
    EXPECT_EQ(read_ints(pivots)[99], 100);
    EXPECT_EQ(inlay::gesv(a, matrix(100, 1, constant(1)), pivots), index);
  }
}

TEST(Getrf, TakesTheFirstOfEqualPivotsInTheSwappedOrder) {
  // The first swap moves row 1 of A below row 2, with which it then ties.
  const auto a = matrix(4, 2, from_rows({{0, 3}, {0, -3}, {0, 1}, {1, 0}}));
  const IntVector pivots("pivots", 2);
  EXPECT_EQ(inlay::getrf(a, pivots), 0);
  EXPECT_EQ(read_ints(pivots), std::vector({4, 2}));
}

TEST(Getrf, DividesByASubnormalPivot) {
  const auto a = matrix(2, 1, from_rows({{0x1p-1070}, {0x1p-1072}}));
  EXPECT_EQ(inlay::getrf(a, IntVector("pivots", 1)), 0);
  EXPECT_TRUE(has(a, from_rows({{0x1p-1070}, {0.25}})));
}

TEST(Factorizations, SetTheStatusOfAnEmptyMatrix) {
  const Dense<> empty("empty", 0, 0);
  const IntVector info("info", 1);
  Kokkos::deep_copy(info, 7);
  inlay::getrf(empty, IntVector(), info);
  EXPECT_EQ(read_ints(info)[0], 0);
  EXPECT_EQ(inlay::potrf("L", empty), 0);
}

TEST(Factorizations, NeitherFenceNorAllocateWithADeviceStatus) {
  const auto a = matrix(200, 200, get_identity), b = matrix(200, 2, constant(1));
  const IntVector pivots("pivots", 200), info("info", 1);
  const auto factor = [&] {
    inlay::potrf("L", a, info);
    inlay::gesv(a, b, pivots, info);
  };
  factor();
  const Events events = events_of(factor);
  EXPECT_EQ(events.allocations, std::vector<std::string>());
  if (detail::is_gpu<Kokkos::DefaultExecutionSpace>) {
    EXPECT_EQ(events.fences, std::vector<std::string>());
  }
}

TEST(Factorizations, RejectBadArgumentsBeforeWriting) {
  const auto a = matrix(3, 3, constant(1)), tall = matrix(4, 3, constant(1));
  const IntVector pivots("pivots", 3), too_few("pivots", 2);
  EXPECT_TRUE(fails_with({"inlay::potrf", "uplo", "'X'"}, [&] { (void)inlay::potrf("X", a); }));
  EXPECT_TRUE(fails_with({"4 x 3", "square"}, [&] { (void)inlay::potrf("L", tall); }));
  EXPECT_TRUE(fails_with({"info", "0"}, [&] { inlay::potrf("L", a, IntVector("info", 0)); }));
  EXPECT_TRUE(fails_with({"inlay::potrs", "3 x 3", "4 x 3"}, [&] { inlay::potrs("L", a, tall); }));
  EXPECT_TRUE(fails_with({"inlay::getrf", "2", "3"}, [&] { (void)inlay::getrf(a, too_few); }));
  EXPECT_TRUE(fails_with({"trans", "'Q'"}, [&] { inlay::getrs("Q", a, pivots, a); }));
  EXPECT_TRUE(fails_with({"inlay::gesv", "overlap"}, [&] { (void)inlay::gesv(a, a, pivots); }));
  EXPECT_TRUE(has(a, constant(1)));
}

TEST(Getrf, RunsWithAWorkspaceCapOfZero) {
  const ScopedSettings no_workspace([](Settings& settings) { settings.workspace_cap = 0; });
  const auto a = matrix(1500, 20, [](Index i, Index j) { return get_identity(1499 - i, j); });
  const IntVector pivots("pivots", 20);
  EXPECT_EQ(inlay::getrf(a, pivots), 0);
  EXPECT_TRUE(has(a, get_identity));
  EXPECT_EQ(read_ints(pivots)[19], 1481);
}

}  // namespace
}  // namespace inlay::test
