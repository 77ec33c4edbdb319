// The front ends of syrk and herk. The sweeps cover the kernels.

#include "inlay/syrk.hpp"

#include <limits>

#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/scoped_settings.hpp"

namespace inlay::test {
namespace {

using ComplexMatrix = Dense<Kokkos::complex<double>>;
constexpr double quiet_nan = std::numeric_limits<double>::quiet_NaN();

Entries from_rows(std::vector<std::vector<Value>> rows) {
  return [rows = std::move(rows)](Index i, Index j) { return rows[i][j]; };
}

TEST(Syrk, UpdatesOnlyTheNamedTriangle) {
  const auto a = matrix(2, 3, from_rows({{1, 2, 3}, {4, 5, 6}}));
  const auto lower = matrix(2, 2, from_rows({{1, quiet_nan}, {2, 3}}));
  syrk("lower", "n", 2, a, -1, lower);
  EXPECT_TRUE(has(lower, from_rows({{27, quiet_nan}, {62, 151}})));

  const auto upper = matrix<Dense<double, Kokkos::LayoutRight>>(3, 3, constant(quiet_nan));
  syrk(Kokkos::DefaultExecutionSpace(), "U", "C", 1, a, 0, upper);
  EXPECT_TRUE(
      has(upper, from_rows({{17, 22, 27}, {quiet_nan, 29, 36}, {quiet_nan, quiet_nan, 45}})));
}

TEST(Syrk, DoesNotReadAIfAlphaIsZero) {
  const auto c = matrix(2, 2, constant(3));
  syrk("L", "N", 0, matrix(2, 5, constant(quiet_nan)), 2, c);
  EXPECT_TRUE(has(c, from_rows({{6, 3}, {6, 6}})));
}

TEST(Syrk, ReadsAnOverlappingInputFirst) {
  const auto c = matrix(2, 2, from_rows({{1, 2}, {3, 4}}));
  syrk("L", "N", 1, c, 1, c);
  EXPECT_TRUE(has(c, from_rows({{6, 2}, {14, 29}})));
}

TEST(Syrk, DoesNotConjugate) {
  const auto c = matrix<ComplexMatrix>(2, 2, constant(7));
  syrk("U", "T", {0, 1}, matrix<ComplexMatrix>(1, 2, from_rows({{{1, 2}, {3, -1}}})), 0, c);
  EXPECT_TRUE(has(c, from_rows({{{-4, -3}, {-5, 5}}, {7, {6, 8}}})));
}

TEST(Herk, IgnoresAndClearsTheImaginaryDiagonal) {
  const auto a = matrix<ComplexMatrix>(1, 2, from_rows({{{1, 2}, {3, -1}}}));
  const Entries initial = from_rows({{{1, quiet_nan}, 7}, {{1, 1}, {2, 5}}});
  const auto c = matrix<ComplexMatrix>(2, 2, initial);
  herk("L", "C", 0, a, 1, c);
  EXPECT_TRUE(has(c, initial));
  herk("L", "C", 1, a, 2, c);
  EXPECT_TRUE(has(c, from_rows({{7, 7}, {{3, 9}, 14}})));
}

TEST(Syrk, RejectsBadArguments) {
  const ComplexMatrix a("A", 2, 3), c("C", 2, 2);
  EXPECT_TRUE(fails_with({"inlay::syrk", "uplo is 'X'"}, [&] { syrk("X", "N", 1, a, 0, c); }));
  EXPECT_TRUE(fails_with({"uplo is null"}, [&] { syrk(nullptr, "N", 1, a, 0, c); }));
  EXPECT_TRUE(fails_with({"trans is 'C'", "N or T"}, [&] { syrk("L", "C", 1, a, 0, c); }));
  EXPECT_TRUE(fails_with({"inlay::herk", "N or C"}, [&] { herk("L", "T", 1, a, 0, c); }));
  EXPECT_TRUE(fails_with({"A is 2 x 3", "C is 2 x 2"}, [&] { syrk("L", "T", 1, a, 0, c); }));
  EXPECT_TRUE(fails_with({"C is 2 x 3"}, [&] { syrk("L", "N", 1, c, 0, a); }));
}

/// Row i of A is i % 5 in its first column and zero elsewhere but for the last, which holds ones.
TEST(Syrk, StaysWithinASmallWorkspaceCap) {
  constexpr Index n = 200, k = 700;
  const auto a = matrix(n, k, [](Index i, Index l) { return l == 0 ? i % 5 : l == k - 1; });
  for (const std::size_t cap : {0, 100'000}) {
    const ScopedSettings limited([&](Settings& settings) { settings.workspace_cap = cap; });
    const auto c = matrix(n, n, constant(1));
    syrk("U", "N", 1, a, 1, c);
    EXPECT_TRUE(has(c, [](Index i, Index j) { return i > j ? 1 : (i % 5) * (j % 5) + 2; })) << cap;
  }
}

}  // namespace
}  // namespace inlay::test
