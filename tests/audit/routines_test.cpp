// Every overload reaches both implementations in an audit build, and they agree.

#include <KokkosBlas.hpp>
#include <KokkosBlas1_iamax.hpp>
#include <KokkosBlas1_nrm2w_squared.hpp>

#include <KokkosBlas3_trmm.hpp>
#include <KokkosBlas3_trsm.hpp>
#if __has_include(<KokkosBlas2_syr2.hpp>)
#include <KokkosBatched_HostLevel_Gemm.hpp>
#include <KokkosBlas1_rot.hpp>
#include <KokkosBlas1_rotg.hpp>
#include <KokkosBlas1_swap.hpp>
#include <KokkosBlas2_ger.hpp>
#include <KokkosBlas2_syr.hpp>
#include <KokkosBlas2_syr2.hpp>
#include <KokkosLapack_trtri.hpp>
#else
#include <KokkosBlas_trtri.hpp>
#endif
#if __has_include(<KokkosLapack_getrs.hpp>)
#include <KokkosLapack_gegqr.hpp>
#include <KokkosLapack_gemqr.hpp>
#include <KokkosLapack_geqrf.hpp>
#include <KokkosLapack_gesv.hpp>
#include <KokkosLapack_getrf.hpp>
#include <KokkosLapack_getrs.hpp>
#include <KokkosLapack_potrf.hpp>
#include <KokkosLapack_potrs.hpp>
#endif

#include "audit/fixture.hpp"
#include "support/errors.hpp"
#include "support/matrices.hpp"

namespace inlay::test {
namespace {

class AuditedRoutines : public Audit {
 protected:
  static constexpr Index order = 12;

  /// Symmetric and diagonally dominant.
  static Dense<> make_square() {
    return matrix(order, order, [](Index i, Index j) {
      return i == j ? 4 : 1. / static_cast<double>(2 + i + j);
    });
  }

  static void expect_agreement(const std::string& routine, const std::function<void()>& call) {
    call();
    const ComparedRow row = find_row(audit::take_report(), routine + " f64");
    EXPECT_EQ(row.call_count, 1) << routine;
    EXPECT_LT(row.relative, 1e-14) << routine;
  }

  const Dense<> a = make_square(), b = make_square(), c = make_square();
  const Kokkos::View<double*, Kokkos::LayoutLeft> x = Kokkos::subview(make_square(), Kokkos::ALL,
                                                                      1),
                                                  y = Kokkos::subview(make_square(), Kokkos::ALL,
                                                                      2);
};

TEST_F(AuditedRoutines, Products) {
  expect_agreement("gemm", [&] { KokkosBlas::gemm("T", "N", 2., a, b, 3., c); });
  expect_agreement("gemv", [&] { KokkosBlas::gemv("T", 2., a, x, 3., y); });
}

TEST_F(AuditedRoutines, Reductions) {
  expect_agreement("dot", [&] { KokkosBlas::dot(x, y); });
  expect_agreement("sum", [&] { KokkosBlas::sum(y, a); });
  expect_agreement("nrm1", [&] { KokkosBlas::nrm1(x); });
  expect_agreement("nrm2", [&] { KokkosBlas::nrm2(x); });
  expect_agreement("nrm2_squared", [&] { KokkosBlas::nrm2_squared(x); });
  expect_agreement("nrm2w", [&] { KokkosBlas::nrm2w(x, y); });
  expect_agreement("nrm2w_squared", [&] { KokkosBlas::nrm2w_squared(x, y); });
  expect_agreement("nrminf", [&] { KokkosBlas::nrminf(x); });
  expect_agreement("iamax", [&] { EXPECT_EQ(KokkosBlas::iamax(x), 2U); });
}

TEST_F(AuditedRoutines, Updates) {
  expect_agreement("axpby", [&] { KokkosBlas::axpby(2., x, 3., y); });
  expect_agreement("axpby", [&] { KokkosBlas::axpy(2., x, y); });
  expect_agreement("scal", [&] { KokkosBlas::scal(c, x, c); });
  expect_agreement("update", [&] { KokkosBlas::update(2., x, 3., x, 4., y); });
  expect_agreement("mult", [&] { KokkosBlas::mult(2., y, 3., x, x); });
  expect_agreement("abs", [&] { KokkosBlas::abs(y, x); });
  expect_agreement("reciprocal", [&] { KokkosBlas::reciprocal(y, y); });
}

TEST_F(AuditedRoutines, TriangularProductsAndSolves) {
  expect_agreement("trsm", [&] { KokkosBlas::trsm("R", "U", "N", "N", 2., a, c); });
  expect_agreement("trmm", [&] { KokkosBlas::trmm("L", "L", "T", "N", 2., a, c); });
#if __has_include(<KokkosBlas2_syr2.hpp>)
  expect_agreement("trtri", [&] { EXPECT_EQ(KokkosLapack::trtri("L", "N", a), 0); });
#else
  expect_agreement("trtri", [&] { EXPECT_EQ(KokkosBlas::trtri("L", "N", a), 0); });
#endif
}

#if __has_include(<KokkosBlas2_syr2.hpp>)
TEST_F(AuditedRoutines, RotationsAndRankUpdates) {
  const Kokkos::View<double, Kokkos::LayoutLeft> u("u"), v("v"), cosine("c"), sine("s");
  u() = 3;
  v() = 4;
  KokkosBlas::rotg(Kokkos::DefaultExecutionSpace(), u, v, cosine, sine);
  EXPECT_TRUE(mentions(audit::take_report(), {"rotg(double, ", "stays with Kokkos Kernels"}));
  expect_agreement("rot", [&] { KokkosBlas::rot(x, y, cosine, sine); });
  expect_agreement("swap", [&] { KokkosBlas::swap(x, y); });
  expect_agreement("ger", [&] { KokkosBlas::ger("T", 2., x, y, c); });
  expect_agreement("syr", [&] { KokkosBlas::syr("T", "U", 2., x, c); });
  expect_agreement("syr2", [&] { KokkosBlas::syr2("T", "L", 2., x, y, c); });
}

TEST_F(AuditedRoutines, BatchedProducts) {
  using namespace KokkosBatched;
  using Batch = Kokkos::View<double***, Kokkos::LayoutRight>;
  const Batch input(a.data(), 4, 6, 6), output(c.data(), 4, 6, 6);
  BatchedGemmHandle handle;
  expect_agreement("BatchedGemm", [&] {
    BatchedGemm<Trans::NoTranspose, Trans::Transpose, BatchLayout::Left>(&handle, 2., input, input,
                                                                         3., output);
  });
}
#endif

#if __has_include(<KokkosLapack_getrs.hpp>)
TEST_F(AuditedRoutines, Factorizations) {
  const auto check = [](const std::string& routine, const std::function<void()>& call) {
#ifdef KOKKOSKERNELS_ENABLE_TPL_LAPACK
    expect_agreement(routine, call);
#else
    call();
    EXPECT_TRUE(
        mentions(audit::take_report(), {"Inlay alone", routine + " f64", "Kokkos Kernels throws"}));
#endif
  };
  const Kokkos::View<int*, Kokkos::LayoutLeft> pivots("pivots", order), info("info", 1);
  Dense<> cholesky = make_square(), solution = make_square();
  check("potrf", [&] { KokkosLapack::potrf("L", cholesky); });
  check("potrs", [&] { KokkosLapack::potrs("L", cholesky, solution); });
  EXPECT_NEAR(solution(order - 1, order - 1), 1, 1e-14);
  check("getrf", [&] { KokkosLapack::getrf(a, pivots, info); });
  expect_agreement("getrs", [&] { KokkosLapack::getrs("N", a, pivots, c, info); });
  check("gesv", [&] { KokkosLapack::gesv(make_square(), c, pivots); });

  const Dense<> tall = block(b, 0, 0, order, 5);
  const Kokkos::View<double*, Kokkos::LayoutLeft> tau("tau", 5);
  check("geqrf", [&] { KokkosLapack::geqrf(tall, tau, info); });
  check("gemqr", [&] { KokkosLapack::gemqr("L", "T", tall, tau, c, info); });
  check("gegqr", [&] { KokkosLapack::gegqr(5, tall, tau, info); });
}
#endif

}  // namespace
}  // namespace inlay::test
