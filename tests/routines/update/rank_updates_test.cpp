#include "inlay/rank_updates.hpp"

#include "routines/update/front_ends.hpp"
#include "support/scoped_settings.hpp"

#if __has_include(<KokkosBlas2_syr2.hpp>)
#include <KokkosBlas2_ger.hpp>
#include <KokkosBlas2_syr.hpp>
#include <KokkosBlas2_syr2.hpp>
#else
// This release of Kokkos Kernels lacks the routines, but the overloads are complete without them.
#include "inlay/kokkoskernels/rank_updates.hpp"
#endif

namespace inlay::test {
namespace {

Value get_vector_element(Index i, Index vector) {
  return {static_cast<double>(i % 7 - vector), static_cast<double>(1 + (i + vector) % 5)};
}

/// Checks the six forms of a complex update of a `View`, with the other triangle NaN.
template <class View>
void expect_rank_updates(const char* trans, const char* uplo) {
  constexpr Index order = 37;
  const auto vectors = matrix<View>(order, 2, get_vector_element);
  const auto x = get_column(vectors, 0), y = get_column(vectors, 1);
  const Kokkos::complex<double> alpha(2, 3);
  const auto conjugate = [&](Value z) { return std::toupper(trans[0]) == 'H' ? std::conj(z) : z; };
  const auto get_product = [&](Index i, Index first, Index j, Index second) {
    return get_vector_element(i, first) * conjugate(get_vector_element(j, second));
  };
  const View a("a", order, order);
  const auto expect_update = [&](Part part, const Entries& update,
                                 const std::function<void()>& call) {
    write(a, [&](Index i, Index j) { return contains(part, i, j) ? Value(1, 1) : quiet_nan; });
    EXPECT_TRUE(runs_in_inlay(call, "rank_update."));
    EXPECT_TRUE(has(a,
                    [&](Index i, Index j) {
                      return contains(part, i, j) ? Value(1, 1) + 3. * update(i, j) : quiet_nan;
                    }))
        << trans << ' ' << part;
  };
  const Part triangle = std::toupper(uplo[0]) == 'L' ? Part::lower : Part::upper;
  const Entries xy = [&](Index i, Index j) { return Value(2, 3) * get_product(i, 0, j, 1); };
  expect_update(Part::full, xy, [&] {
    KokkosBlas::ger(trans, alpha, x, y, a);
    KokkosBlas::ger(DefaultSpace(), trans, alpha, x, y, a);
    inlay::ger(trans, alpha, x, y, a);
  });
  expect_update(
      triangle, [&](Index i, Index j) { return Value(2, 3) * get_product(i, 0, j, 0); },
      [&] {
        KokkosBlas::syr(trans, uplo, alpha, x, a);
        KokkosBlas::syr(DefaultSpace(), trans, uplo, alpha, x, a);
        inlay::syr(trans, uplo, alpha, x, a);
      });
  expect_update(
      triangle,
      [&](Index i, Index j) { return xy(i, j) + conjugate({2, 3}) * get_product(i, 1, j, 0); },
      [&] {
        KokkosBlas::syr2(trans, uplo, alpha, x, y, a);
        KokkosBlas::syr2(DefaultSpace(), trans, uplo, alpha, x, y, a);
        inlay::syr2(trans, uplo, alpha, x, y, a);
      });
}

TEST(RankUpdates, EveryModeAndLayoutIsServed) {
  for (const char* trans : {"T", "hermitian"}) {
    for (const char* uplo : {"lower", "U"}) {
      expect_rank_updates<ComplexMatrix>(trans, uplo);
      expect_rank_updates<Dense<Kokkos::complex<double>, Kokkos::LayoutRight>>(trans, uplo);
    }
  }
}

TEST(RankUpdates, TheDiagonalOfAHermitianMatrixStaysExactlyReal) {
  Random random("hermitian diagonal");
  const auto vectors = matrix<ComplexMatrix>(301, 2, uniform(random));
  const auto x = get_column(vectors, 0), y = get_column(vectors, 1);
  const ComplexMatrix a("a", 301, 301);
  for (const char* uplo : {"L", "U"}) {
    inlay::syr("H", uplo, 0.3, x, a);
    inlay::syr2("H", uplo, {0.3, 0.7}, x, y, a);
  }
  const Entries result = read(a);
  for (Index i = 0; i < 301; ++i) {
    ASSERT_EQ(result(i, i).imag(), 0) << i;
    ASSERT_NE(result(i, i).real(), 0) << i;
  }
}

TEST(RankUpdates, AZeroAlphaHidesNan) {
  const auto a = matrix(5, 5, constant(1));
  const auto x = get_column(matrix(5, 1, constant(quiet_nan)));
  inlay::ger("T", 0, x, x, a);
  inlay::syr2("T", "L", 0, x, x, a);
  EXPECT_TRUE(has(a, constant(1)));
}

TEST(Ger, ATrailingUpdateNeedsNoWorkspaceAndAColumnOfAIsReadFirst) {
  const auto a = matrix(801, 801, constant(2));
  const std::pair trailing(1, 801);
  {
    const ScopedSettings no_workspace([](Settings& s) { s.workspace_cap = 0; });
    inlay::ger("T", 1, Kokkos::subview(a, trailing, 0), Kokkos::subview(a, 0, trailing),
               Kokkos::subview(a, trailing, trailing));
  }
  inlay::ger("T", 1, get_column(a), get_column(a), a);
  EXPECT_TRUE(has(a, [](Index i, Index j) { return i == 0 || j == 0 ? 6 : 10; }));
}

TEST(RankUpdates, BadArgumentsAreNamedAndNothingIsWritten) {
  const auto a = matrix(4, 3, constant(7));
  const auto x = make_factors({1, 2, 3, 4});
  EXPECT_TRUE(fails_with({"KokkosBlas::ger", "y has 4 elements", "A is 4 x 3"},
                         [&] { KokkosBlas::ger("T", 1, x, x, a); }));
  EXPECT_TRUE(fails_with({"inlay::ger", "trans", "N"}, [&] { inlay::ger("N", 1, x, x, a); }));
  EXPECT_TRUE(fails_with({"KokkosBlas::syr", "4 x 3", "square"},
                         [&] { KokkosBlas::syr("T", "L", 1, x, a); }));
  EXPECT_TRUE(fails_with({"inlay::syr2", "uplo", "X"}, [&] { inlay::syr2("T", "X", 1, x, x, a); }));
  EXPECT_TRUE(has(a, constant(7)));
}

}  // namespace
}  // namespace inlay::test
