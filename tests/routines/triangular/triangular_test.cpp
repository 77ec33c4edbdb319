// The front ends of trsm, trmm and trtri, and their special values. The sweep covers the kernels.

#include <KokkosBlas3_trmm.hpp>
#include <KokkosBlas3_trsm.hpp>
#include <cmath>
#include <limits>
#include <string>

#if __has_include(<KokkosLapack_trtri.hpp>)
#include <KokkosLapack_trtri.hpp>
namespace lapack_routines = KokkosLapack;
#else
#include <KokkosBlas_trtri.hpp>
namespace lapack_routines = KokkosBlas;
#endif

#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/tools.hpp"

namespace inlay::test {
namespace {

constexpr double unread = std::numeric_limits<double>::quiet_NaN();

/// `entries` in the triangle that the modes select, and NaN elsewhere.
Entries store_triangle(char uplo, char diag, const Entries& entries) {
  return [=](Index i, Index j) {
    return (i == j ? diag == 'N' : (i > j) == (uplo == 'L')) ? entries(i, j) : Value(unread);
  };
}

/// The matrix that the modes make of `entries`, before any transpose.
Entries expand_triangle(char uplo, char diag, const Entries& entries) {
  return [=](Index i, Index j) {
    if (i == j) return diag == 'U' ? Value(1) : entries(i, j);
    return (i > j) == (uplo == 'L') ? entries(i, j) : Value();
  };
}

Entries multiply_entries(const Entries& x, const Entries& y, Index depth) {
  return [=](Index i, Index j) {
    Value sum;
    for (Index l = 0; l < depth; ++l) sum += x(i, l) * y(l, j);
    return sum;
  };
}

/// Small integers, and powers of two on the diagonal, so that every result is exact.
Value get_exact_entry(Index i, Index j) {
  if (i == j) return i % 2 == 0 ? Value(2) : Value(0, -4);
  return {static_cast<double>((3 * i + j) % 5 - 2), static_cast<double>((i + 2 * j) % 3 - 1)};
}

testing::AssertionResult runs_family(const char* family, const std::function<void()>& call) {
  const Events events = events_of(call);
  return mentions(events.regions.empty() ? "" : events.regions.front(), {family});
}

TEST(Triangular, KokkosBlasTakesEveryCombinationOfModes) {
  using Complex = Kokkos::complex<double>;
  constexpr Index rows = 9, cols = 5;
  const Kokkos::DefaultExecutionSpace space;
  for (int index = 0; index < 24; ++index) {
    const char side = "LR"[index % 2], uplo = "LU"[index / 2 % 2], diag = "NU"[index / 4 % 2],
               trans = "NTC"[index / 8];
    SCOPED_TRACE(std::string({side, uplo, trans, diag}));
    const Index order = side == 'L' ? rows : cols;
    const auto a = matrix<Dense<Complex, Kokkos::LayoutRight>>(
        order, order, store_triangle(uplo, diag, get_exact_entry));
    const auto b = matrix<Dense<Complex>>(rows, cols, get_exact_entry);
    const Entries op_a = transposed_as(trans, expand_triangle(uplo, diag, get_exact_entry));
    const Entries product = side == 'L' ? multiply_entries(op_a, get_exact_entry, order)
                                        : multiply_entries(get_exact_entry, op_a, order);

    EXPECT_TRUE(runs_family("triangular.", [&] {
      KokkosBlas::trmm(&side, &uplo, &trans, &diag, Complex(0, 2), a, b);
    }));
    EXPECT_TRUE(has(b, [&](Index i, Index j) { return Value(0, 2) * product(i, j); }));
    EXPECT_TRUE(runs_family("triangular.", [&] {
      KokkosBlas::trsm(space, &side, &uplo, &trans, &diag, Complex(0, -0.5), a, b);
    }));
    EXPECT_TRUE(has(b, get_exact_entry));
  }
}

TEST(Triangular, Case45UnitDiagonalIsNotRead) {
  const auto a = matrix(2, 2, [](Index i, Index j) { return i == j ? 8 : i > j ? 2 : 0; });
  const auto b = matrix(2, 1, constant(1));
  KokkosBlas::trmm("L", "L", "N", "U", 1, a, b);
  EXPECT_TRUE(has(b, [](Index i, Index) { return i == 0 ? 1 : 3; }));
  inlay::trsm("left", "lower", "no", "unit", 1, a, b);
  EXPECT_TRUE(has(b, constant(1)));
}

TEST(Triangular, ZeroAlphaReadsNeitherOperand) {
  const auto a = matrix(3, 3, constant(unread)), b = matrix(3, 4, constant(unread));
  inlay::trsm("L", "U", "N", "N", 0, a, b);
  EXPECT_TRUE(has(b, constant(0)));
  write(b, constant(unread));
  inlay::trmm("L", "U", "N", "N", 0, a, b);
  EXPECT_TRUE(has(b, constant(0)));
}

/// Orders and column counts that reach each kernel.
constexpr std::pair<Index, Index> kernel_shapes[] = {{7, 3}, {43, 5}, {150, 9}};

TEST(Triangular, InfinityReachesOnlyTheRowsThatDependOnIt) {
  const double infinity = std::numeric_limits<double>::infinity();
  for (const auto& [order, cols] : kernel_shapes) {
    for (const bool is_solve : {true, false}) {
      const Index row = order - 2;
      const auto a = matrix(order, order, store_triangle('L', 'N', constant(1)));
      const auto b =
          matrix(order, cols, [&](Index i, Index j) { return i == row && j == 1 ? infinity : 0; });
      run(space_of(Kokkos::DefaultExecutionSpace()),
          is_solve ? trsm_problem("L", "L", "N", "N", 1, a, b)
                   : trmm_problem("L", "L", "N", "N", 1, a, b));
      EXPECT_TRUE(has(b,
                      [&](Index i, Index j) {
                        return i < row || j != 1 ? 0 : i > row && is_solve ? -infinity : infinity;
                      }))
          << "order " << order;
    }
  }
}

TEST(Triangular, SolvesWithDiagonalsWhoseReciprocalsAreOutOfRange) {
  // Row i of A is 2^exponent (0, ..., 0, 1, 2), and X is all 1/4.
  const auto get_scale = [](Index i) {
    return std::ldexp(1., i % 3 == 0 ? -1060 : i % 3 == 1 ? 1022 : 0);
  };
  for (const auto& [order, cols] : kernel_shapes) {
    const auto a = matrix(order, order, [&](Index i, Index j) {
      return get_scale(i) * (i == j ? 2 : i == j + 1 ? 1 : 0);
    });
    const auto b =
        matrix(order, cols, [&](Index i, Index) { return get_scale(i) * (i == 0 ? 0.5 : 0.75); });
    inlay::trsm("L", "L", "N", "N", 1, a, b);
    EXPECT_TRUE(has(b, constant(0.25))) << "order " << order;
  }
}

TEST(Triangular, ASubnormalDiagonalScalesOnlyTheResidual) {
  const auto a = matrix(2, 2, [](Index, Index j) { return j == 0 ? 1 : 1e-310; });
  for (const Index cols : {1, 5000}) {
    const auto b = matrix(2, cols, constant(1e300));
    inlay::trsm("L", "L", "N", "N", 1, a, b);
    EXPECT_TRUE(has(b, [](Index i, Index) { return i == 0 ? 1e300 : 0; }));
  }
}

TEST(Triangular, IsBackwardStableWhereTheInverseIsNot) {
  // The inverse has elements up to 1.9^order, and B = A X for a moderate X. Multiplying by inverted
  // blocks of order 32 would leave a residual near 1e7 eps.
  constexpr Index order = 100, cols = 3;
  const Entries a_entries = expand_triangle('L', 'U', constant(-0.9));
  const Entries moderate = [](Index i, Index j) {
    return std::sin(static_cast<double>(1 + i + 7 * j));
  };
  const auto a = matrix(order, order, a_entries);
  const auto b = matrix(order, cols, multiply_entries(a_entries, moderate, order));
  const Entries right_sides = read(b);
  KokkosBlas::trsm("L", "L", "N", "N", 1, a, b);
  const Entries x = read(b), product = multiply_entries(a_entries, x, order);
  const Entries scale =
      multiply_entries([&](Index i, Index j) { return std::abs(a_entries(i, j)); },
                       [&](Index i, Index j) { return std::abs(x(i, j)); }, order);
  for (Index e = 0; e < order * cols; ++e) {
    const Index i = e % order, j = e / order;
    ASSERT_LE(std::abs(product(i, j) - right_sides(i, j)), 16 * 0x1p-52 * scale(i, j).real())
        << "at " << i << ", " << j;
  }
}

TEST(Triangular, OutputMayBeTheTriangleItself) {
  const Entries entries = [](Index i, Index j) { return get_exact_entry(i, j).real(); };
  const auto a = matrix(70, 70, entries);
  inlay::trmm("R", "U", "N", "N", 1, a, a);
  EXPECT_TRUE(has(a, multiply_entries(entries, expand_triangle('U', 'N', entries), 70)));
}

TEST(Triangular, RejectsBadArgumentsBeforeWriting) {
  const auto a = matrix(3, 3, constant(2)), b = matrix(3, 4, constant(1));
  EXPECT_TRUE(fails_with({"KokkosBlas::trsm", "side is 'X'", "L or R"},
                         [&] { KokkosBlas::trsm("X", "L", "N", "N", 1, a, b); }));
  EXPECT_TRUE(fails_with({"KokkosBlas::trmm", "uplo is ''"},
                         [&] { KokkosBlas::trmm("L", "", "N", "N", 1, a, b); }));
  EXPECT_TRUE(fails_with({"inlay::trsm", "trans is null", "N, T or C"},
                         [&] { inlay::trsm("L", "L", nullptr, "N", 1, a, b); }));
  EXPECT_TRUE(fails_with({"inlay::trmm", "diag is 'L'"},
                         [&] { inlay::trmm("L", "L", "N", "L", 1, a, b); }));
  EXPECT_TRUE(fails_with({"A is 3 x 3", "B is 3 x 4", "side R"},
                         [&] { inlay::trsm("R", "L", "N", "N", 1, a, b); }));
  EXPECT_TRUE(fails_with({"inlay::trtri", "3 x 4", "square"}, [&] { inlay::trtri("L", "N", b); }));
  EXPECT_TRUE(has(b, constant(1)));
  inlay::trsm("L", "L", "N", "N", 1, a, Dense<>("empty", 3, 0));
  EXPECT_EQ(inlay::trtri("L", "N", Dense<>()), 0);
}

TEST(Trtri, InvertsOnlyItsTriangle) {
  // The inverse of a triangle of 1s is bidiagonal.
  constexpr Index order = 75;
  for (const char uplo : {'L', 'U'}) {
    for (const char diag : {'N', 'U'}) {
      const double value = diag == 'U' ? 1 : 2;
      const auto a = matrix(order, order, store_triangle(uplo, diag, constant(value)));
      EXPECT_TRUE(
          runs_family("trtri.", [&] { EXPECT_EQ(lapack_routines::trtri(&uplo, &diag, a), 0); }));
      EXPECT_TRUE(
          has(a, store_triangle(uplo, diag,
                                [&](Index i, Index j) {
                                  return (i == j ? 1 : std::abs(i - j) == 1 ? -1 : 0) / value;
                                })))
          << uplo << diag;
    }
  }
}

TEST(Trtri, ReportsTheFirstZeroAndLeavesTheMatrix) {
  const Entries entries = [](Index i, Index j) { return i == j && (i == 4 || i == 7) ? 0 : 2; };
  const auto a = matrix<Dense<float, Kokkos::LayoutRight>>(9, 9, entries);
  EXPECT_EQ(lapack_routines::trtri("U", "N", a), 5);
  EXPECT_EQ(inlay::trtri(Kokkos::DefaultExecutionSpace(), "L", "N", a), 5);
  EXPECT_TRUE(has(a, entries));
  EXPECT_EQ(inlay::trtri("L", "U", a), 0);
}

}  // namespace
}  // namespace inlay::test
