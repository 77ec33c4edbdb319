// The front ends of QR, and its accuracy on hard matrices. The sweep covers its components.

#include "inlay/qr.hpp"

#include <limits>

#include "inlay/gemm.hpp"
#include "routines/qr/blocked.hpp"
#include "routines/qr/host/executor.hpp"
#include "routines/qr/test_traits.hpp"
#include "runtime/simd_targets.hpp"
#include "support/errors.hpp"
#include "support/host_threads.hpp"
#include "support/matrices.hpp"
#include "support/scoped_settings.hpp"
#include "support/tools.hpp"

#if __has_include(<KokkosLapack_gemqr.hpp>)
#define INLAY_HAS_KOKKOS_LAPACK_QR
#include <KokkosLapack_gegqr.hpp>
#include <KokkosLapack_gemqr.hpp>
#include <KokkosLapack_geqrf.hpp>
#endif

namespace inlay::test {
namespace {

using qr::MatrixKind;

/// A packed matrix in host memory, with a copy in the default space's.
class QrMatrix {
 public:
  QrMatrix(Type type, Index rows, Index cols, bool is_row_major = false)
      : device_("matrix", size_of(type) * rows * cols),
        host_(Kokkos::create_mirror_view(device_)),
        shape_(make_packed_matrix(type, rows, cols)) {
    set_layout(shape_, is_row_major);
  }

  Matrix get_device() const { return bind(device_.data()); }
  Matrix get_host() const { return bind(host_.data()); }
  void upload() const { Kokkos::deep_copy(device_, host_); }

  /// The elements by columns.
  std::vector<Value> download() const {
    Kokkos::deep_copy(host_, device_);
    std::vector<Value> values;
    const auto load = get_element_traits(shape_.type).load;
    for_each_element(get_host(), [&](Index, Index, Index, const std::byte* address) {
      values.push_back(load(address));
    });
    return values;
  }

 private:
  Matrix bind(void* data) const {
    Matrix result = shape_;
    result.data = data;
    return result;
  }

  Kokkos::View<char*> device_;
  decltype(Kokkos::create_mirror_view(device_)) host_;
  Matrix shape_;
};

void run_on_default_space(const QrProblem& problem) {
  run(space_of(Kokkos::DefaultExecutionSpace()), problem);
}

/// The largest element of I - Q^H Q, and of A - Q R over the norm of its column, in epsilons. That
/// is stricter than LAPACK's ratios, which divide by m. The products are in double precision, of
/// columns that are scaled to a norm near one.
std::pair<double, double> get_qr_ratios(Type type, Index rows, Index cols, std::vector<Value> a,
                                        std::vector<Value> factored, std::vector<Value> q) {
  const ElementTraits& traits = get_element_traits(type);
  const Index count = std::min(rows, cols);
  std::vector<double> units(cols);
  for (Index j = 0; j < cols; ++j) {
    double maximum = traits.denorm_min, sum = 0;
    for (Index i = 0; i < rows; ++i) maximum = std::max(maximum, get_magnitude(a[i + j * rows]));
    for (Index i = 0; i < rows; ++i) {
      sum += std::norm(a[i + j * rows] /= maximum);
      factored[i + j * rows] = i <= j ? factored[i + j * rows] / maximum : Value();
    }
    units[j] = traits.epsilon * std::sqrt(sum) + traits.denorm_min / maximum * std::sqrt(count);
  }
  const auto describe = [&](std::vector<Value>& x, Index height, Index width) {
    return Matrix{x.data(), height, width, 1, rows, false, Type::c64};
  };
  std::vector<Value> gram(rows * count);
  for (Index j = 0; j < count; ++j) gram[j + j * rows] = 1;
  Matrix adjoint = describe(q, rows, count).transposed();
  adjoint.conjugate = true;
  const Kokkos::DefaultHostExecutionSpace host;
  run(space_of(host),
      Problem{"test", adjoint, describe(q, rows, count), describe(gram, count, count), {-1}, {1}});
  run(space_of(host), Problem{"test",
                              describe(q, rows, count),
                              describe(factored, count, cols),
                              describe(a, rows, cols),
                              {-1},
                              {1}});
  ElementError orthogonality, residual;
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) {
      residual.keep_max({get_magnitude(a[i + j * rows]) / units[j]});
      if (i < count && j < count)
        orthogonality.keep_max({get_magnitude(gram[i + j * rows]) / traits.epsilon});
    }
  }
  return {orthogonality.ratio, residual.ratio};
}

void expect_stable_qr(Type type, Index rows, Index cols, MatrixKind kind, bool is_row_major,
                      const std::function<void(const QrProblem&)>& factor = run_on_default_space) {
  SCOPED_TRACE(detail::text(type, ' ', rows, " x ", cols, ", kind ", static_cast<int>(kind),
                            is_row_major ? ", row-major" : ""));
  RandomGenerator random(rows + cols);
  const Index count = std::min(rows, cols);
  const QrMatrix a(type, rows, cols, is_row_major), tau(type, count, 1);
  qr::fill_test_matrix(a.get_host(), kind, random);
  a.upload();
  const std::vector<Value> original = a.download();
  EXPECT_TRUE(raises_no_exception(
      [&] { factor(detail::geqrf_problem("test", a.get_device(), tau.get_device())); }));
  const std::vector<Value> factored = a.download();
  run_on_default_space(detail::gegqr_problem("test", count, a.get_device().block(0, 0, rows, count),
                                             tau.get_device()));
  const auto [orthogonality, residual] =
      get_qr_ratios(type, rows, cols, original, factored, a.download());
  // The rounding errors of a sum over repeated rows do not cancel. LAPACK allows a factor of m.
  const bool repeats_rows = kind == MatrixKind::ones || kind == MatrixKind::rank_two;
  EXPECT_LT(orthogonality, 30 * (repeats_rows ? 8 : 1));
  EXPECT_LT(residual, 30);
}

TEST(Qr, LongFloatSumsDoNotStallWithoutWorkspace) {
  constexpr Index rows = 1 << 20;
  const ScopedSettings no_workspace([](Settings& settings) { settings.workspace_cap = 0; });
  const auto a = matrix<Dense<float, Kokkos::LayoutRight>>(rows, 2, constant(0.1F));
  geqrf(a, Kokkos::View<float*>("tau", 2));
  const Entries r = read(block(a, 0, 0, 1, 2));
  const double norm = 1024 * double{0.1F};
  for (const Index j : {0, 1}) EXPECT_NEAR(r(0, j).real(), -norm, 8 * FLT_EPSILON * norm);
}

TEST(Qr, IsStableOnEveryKindOfMatrix) {
  const std::pair<Index, Index> shapes[] = {{23, 17},  {3301, 4}, {1201, 13},
                                            {401, 48}, {301, 70}, {70, 290}};
  for (int kind = 0; kind < qr::matrix_kind_count; ++kind) {
    for (int shape = 0; shape < std::ssize(shapes); ++shape) {
      expect_stable_qr(blas_types[(kind + shape) % 4], shapes[shape].first, shapes[shape].second,
                       static_cast<MatrixKind>(kind), (kind + shape / 2) % 2 == 0);
    }
  }
}

TEST(Qr, IsStableOnLargeMatrices) {
  expect_stable_qr(Type::f64, 530, 515, MatrixKind::graded, false);
  expect_stable_qr(Type::f32, 100003, 3, MatrixKind::ones, false);
  expect_stable_qr(Type::f32, 40001, 5, MatrixKind::near_overflow, true);
}

TEST(Qr, WorksUnderAnyWorkspaceCap) {
  for (const std::size_t cap : {0, 20000, 100000}) {
    const ScopedSettings settings([&](Settings& s) { s.workspace_cap = cap; });
    expect_stable_qr(Type::f64, 370, 90, MatrixKind::graded, cap != 20000);
  }
}

#if !INLAY_HAS_GPU
TEST(Qr, ReflectorsFinishAPanelAfterItsLastPass) {
  const auto factor_in_one_pass = [](const QrProblem& problem) {
    const Matrix& a = problem.a;
    std::vector<double> workspace(4 * a.cols * a.cols), scratch(workspace.size());
    qr::Panel<double> panel(a, problem.tau, workspace.data());
    panel.max_pass_count = 1;
    const auto executor = qr::HostExecutor<double>::make<arch::Baseline>(scratch.data());
    const Kokkos::DefaultHostExecutionSpace host;
    for (const int pass : {0, 1}) {
      qr::compute_panel_gram(make_context(space_of(host)), problem, panel.gram);
      EXPECT_EQ(qr::analyze_gram(executor, panel, pass), pass == 1);
      qr::solve_panel_rows(make_context(space_of(host)), problem, pass * a.cols, panel.factor);
    }
  };
  expect_stable_qr(Type::f64, 300, 12, MatrixKind::graded, false, factor_in_one_pass);
}
#endif

TEST(Qr, AColumnNearOverflowHasAFiniteReflector) {
  for (const Index rows : {2, 20000}) {
    const auto a = matrix(rows, 1, [](Index i, Index) {
      return i == 0 ? 1.2e308 : i == 1 ? 0.9e308 : 0;
    });
    const Dense<> tau("tau", 1, 1);
    EXPECT_TRUE(
        raises_no_exception([&] { inlay::geqrf(a, Kokkos::subview(tau, Kokkos::ALL, 0)); }));
    EXPECT_DOUBLE_EQ(read(a)(0, 0).real(), -1.5e308);
    EXPECT_DOUBLE_EQ(read(a)(1, 0).real(), 1. / 3);
    EXPECT_DOUBLE_EQ(read(tau)(0, 0).real(), 1.8);
  }
}

TEST(Qr, TheLastReflectorOfARealSquareMatrixIsTheIdentity) {
  const double input[3][3] = {{12, -51, 4}, {6, 167, -68}, {-4, 24, -41}};
  const double expected[3][3] = {{-14, -21, 14}, {3. / 13, -175, 70}, {-2. / 13, 1. / 18, -35}};
  const auto a = matrix(3, 3, [&](Index i, Index j) { return input[i][j]; });
  const Dense<> tau("tau", 3, 1);
  inlay::geqrf(a, Kokkos::subview(tau, Kokkos::ALL, 0));
  for (int e = 0; e < 9; ++e)
    EXPECT_NEAR(read(a)(e / 3, e % 3).real(), expected[e / 3][e % 3], 1e-13);
  EXPECT_DOUBLE_EQ(read(tau)(0, 0).real(), 13. / 7);
  EXPECT_EQ(read(tau)(2, 0).real(), 0);
}

TEST(Qr, ProjectsARightHandSideOnItsColumns) {
  const Kokkos::DefaultExecutionSpace space;
  const auto a = matrix(10000, 2, [](Index i, Index j) { return j == 0 ? 1 : i % 2; });
  const auto b = matrix(10000, 1, constant(3));
  const Kokkos::View<double*> tau("tau", 2);
  inlay::geqrf(space, a, tau);               // A = Q R
  inlay::gemqr(space, "L", "C", a, tau, b);  // B = Q^H B
  inlay::gegqr(space, a.extent(1), a, tau);  // A = the first columns of Q
  EXPECT_NEAR(read(b)(0, 0).real(), -300, 30 * 300 * DBL_EPSILON);
  EXPECT_NEAR(read(b)(1, 0).real(), 0, 30 * 300 * DBL_EPSILON);
  EXPECT_NEAR(read(a)(9999, 0).real(), -0.01, 30 * DBL_EPSILON);
}

TEST(Qr, ANanOrAnInfinitySparesTheColumnsBeforeIt) {
  Random random("qr");
  for (const Index rows : {9, 3000}) {
    for (const double special :
         {std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity()}) {
      const auto clean = matrix(rows, 6, uniform(random));
      const Entries values = read(clean);
      const auto a = matrix(
          rows, 6, [&](Index i, Index j) { return i == 7 && j == 3 ? special : values(i, j); });
      const Kokkos::View<double*> tau("tau", 6);
      inlay::geqrf(clean, tau);
      inlay::geqrf(a, tau);
      const Entries actual = read(a), expected = read(clean);
      for (Index j = 0; j < 3; ++j) {
        for (Index i = 0; i < 9; ++i)
          EXPECT_NEAR(actual(i, j).real(), expected(i, j).real(), 1e-13);
      }
      for (Index j = 3; j < 6; ++j) EXPECT_FALSE(std::isfinite(actual(j, j).real()));
    }
  }
}

TEST(Qr, GemqrMultipliesByQFromEachSideInEachMode) {
  using Complex = Kokkos::complex<double>;
  Random random("gemqr");
  for (const Index order : {7, 90}) {
    const Index count = order - 2, other = 45;
    const auto q = matrix<Dense<Complex>>(order, order, uniform(random));
    const Dense<Complex> a("a", order, count);
    Kokkos::deep_copy(a, block(q, 0, 0, order, count));
    const Kokkos::View<Complex*> tau("tau", count);
    inlay::geqrf(a, tau);
    Kokkos::deep_copy(block(q, 0, 0, order, count), a);
    inlay::gegqr(count, q, tau);
    for (const char* mode : {"LN", "LT", "lc", "RN", "rt", "RC"}) {
      const bool is_left = std::toupper(mode[0]) == 'L';
      const auto c =
          matrix<Dense<Complex>>(is_left ? order : other, is_left ? other : order, uniform(random));
      const Dense<Complex> product("product", c.extent(0), c.extent(1));
      inlay::gemm(is_left ? mode + 1 : "N", is_left ? "N" : mode + 1, 1, is_left ? q : c,
                  is_left ? c : q, 0, product);
      inlay::gemqr(mode, mode + 1, a, tau, c);
      const Entries actual = read(c), expected = read(product);
      ElementError error;
      for (Index j = 0; j < c.extent_int(1); ++j) {
        for (Index i = 0; i < c.extent_int(0); ++i)
          error.keep_max({std::abs(actual(i, j) - expected(i, j))});
      }
      EXPECT_LT(error.ratio, 30 * std::sqrt(order) * DBL_EPSILON) << mode << ' ' << order;
    }
  }
}

#if !INLAY_HAS_GPU && defined(KOKKOS_ENABLE_SERIAL)
TEST(Qr, TheNumberOfThreadsDoesNotChangeTheBits) {
  for (const auto& [rows, cols] : {std::pair<Index, Index>{20001, 9}, {300, 200}}) {
    const auto compute_q = [rows = rows, cols = cols](const Space& space) {
      RandomGenerator random(1);
      const QrMatrix a(Type::f64, rows, cols), tau(Type::f64, cols, 1);
      qr::fill_test_matrix(a.get_host(), MatrixKind::graded, random);
      run(space, detail::geqrf_problem("test", a.get_host(), tau.get_host()));
      run(space, detail::gegqr_problem("test", cols, a.get_host(), tau.get_host()));
      return a.download();
    };
    EXPECT_TRUE(compute_q(space_of(Kokkos::Serial())) ==
                compute_q(space_of(Kokkos::DefaultHostExecutionSpace())));
  }
}
#endif

TEST(Qr, BadArgumentsAreNamedAndNothingIsWritten) {
  const auto a = matrix(5, 3, constant(7)), wide = matrix(3, 5, constant(7));
  const Kokkos::View<double*> tau("tau", 3), short_tau("tau", 2);
  EXPECT_TRUE(
      fails_with({"inlay::geqrf", "tau has 2", "5 x 3"}, [&] { inlay::geqrf(a, short_tau); }));
  EXPECT_TRUE(fails_with({"inlay::gegqr", "3 x 5"}, [&] { inlay::gegqr(3, wide, tau); }));
  EXPECT_TRUE(fails_with({"k is 4"}, [&] { inlay::gegqr(4, a, tau); }));
  EXPECT_TRUE(fails_with({"tau has 2", "k = 3"}, [&] { inlay::gegqr(3, a, short_tau); }));
  EXPECT_TRUE(fails_with({"inlay::gemqr", "C is 3 x 5", "5 rows"},
                         [&] { inlay::gemqr("L", "N", a, tau, wide); }));
  EXPECT_TRUE(fails_with({"side is 'X'"}, [&] { inlay::gemqr("X", "N", a, tau, wide); }));
  EXPECT_TRUE(fails_with({"trans is null"}, [&] { inlay::gemqr("R", nullptr, a, tau, wide); }));
  EXPECT_TRUE(
      fails_with({"tau", "overlap"}, [&] { inlay::geqrf(a, Kokkos::subview(a, 0, Kokkos::ALL)); }));
  EXPECT_TRUE(has(a, constant(7)));
  EXPECT_TRUE(has(wide, constant(7)));
}

#ifdef INLAY_HAS_KOKKOS_LAPACK_QR
TEST(Qr, KokkosLapackReachesItInAnyLayoutAndClearsInfo) {
  const Kokkos::View<int*> info("info", 2);
  const auto expect_served = [&](const std::function<void()>& call, bool runs = true) {
    Kokkos::deep_copy(info, 9);
    const Events events = events_of(call);
    EXPECT_EQ(
        std::ranges::any_of(events.regions, [](const auto& x) { return x.starts_with("qr."); }),
        runs);
    const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), info);
    EXPECT_EQ(std::pair(values(0), values(1)), std::pair(0, 9));
  };
  const Kokkos::DefaultExecutionSpace space;
  const auto get_entry = [](Index i, Index) { return i == 0 ? 0. : 2.; };
  auto a = matrix<Dense<double, Kokkos::LayoutRight>>(2, 1, get_entry);
  auto c = matrix(2, 1, get_entry);
  Kokkos::View<double*> tau("tau", 1);
  expect_served([&] { KokkosLapack::geqrf(a, tau, info); });
  expect_served([&] { KokkosLapack::gemqr("L", "T", a, tau, c, info); });
  EXPECT_TRUE(has(c, [](Index i, Index) { return i == 0 ? -2 : 0; }));
  expect_served([&] { KokkosLapack::gemqr(space, "L", "N", a, tau, c, info); });
  EXPECT_TRUE(has(c, get_entry));
  expect_served([&] { KokkosLapack::gegqr(1, a, tau, info); });
  EXPECT_TRUE(has(a, [](Index i, Index) { return i == 0 ? 0 : -1; }));
  expect_served([&] { KokkosLapack::geqrf(space, Dense<>("a", 0, 3), decltype(tau)(), info); },
                false);
  EXPECT_TRUE(fails_with({"KokkosLapack::gegqr", "info has 0"},
                         [&] { KokkosLapack::gegqr(space, 1, a, tau, Kokkos::View<int*>()); }));
}
#endif

}  // namespace
}  // namespace inlay::test
