// The front ends for mixed types. The sweeps cover the kernels.

#include <KokkosBlas2_gemv.hpp>
#include <KokkosBlas3_gemm.hpp>
#include <limits>

#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/scoped_settings.hpp"

namespace inlay::test {
namespace {

template <class View>
auto get_first_column(const View& view) {
  return Kokkos::subview(view, Kokkos::ALL, 0);
}

/// (2^12 + 1)^2 has 25 bits, so float would round each product, and not only the sum.
TEST(FloatToDouble, MultipliesAndSumsInDouble) {
  constexpr Index k = 1001;
  const auto a = matrix<Dense<float>>(k, 3, constant(4097));
  const auto c = matrix(3, 3, constant(0.1));
  KokkosBlas::gemm("T", "N", 2, a, a, 1, c);
  EXPECT_TRUE(has(c, constant(2. * k * 4097 * 4097 + 0.1)));

  const Dense<> y("y", 3, 1);
  KokkosBlas::gemv("T", 1, a, get_first_column(a), 0, get_first_column(y));
  EXPECT_TRUE(has(y, constant(1. * k * 4097 * 4097)));
}

TEST(FloatToDouble, TakesFactorsAndResultsBeyondTheRangeOfFloat) {
  const auto a = matrix<Dense<float>>(2, 40, constant(0x1p100));
  const Dense<> c("C", 2, 2);
  gemm("N", "T", 0x1p300, a, a, 0, c);
  EXPECT_TRUE(has(c, constant(40 * 0x1p500)));
}

TEST(RealByComplex, IsServedThroughKokkosBlas) {
  using Complex = Kokkos::complex<double>;
  Random random("mixed");
  const auto a = matrix(50, 40, uniform(random));
  const auto x = matrix<Dense<Complex>>(40, 1, uniform(random));
  const auto y = matrix<Dense<Complex>>(50, 1, uniform(random));
  EXPECT_TRUE(computes("NN", 2, a, x, {1, -1}, y, [&] {
    KokkosBlas::gemv("N", 2, a, get_first_column(x), Complex(1, -1), get_first_column(y));
  }));
  EXPECT_TRUE(fails_with({"KokkosBlas::gemm", "the extents do not match"},
                         [&] { KokkosBlas::gemm("T", "N", 1, a, x, 0, y); }));
}

/// Promoting A to complex would multiply the infinity by zero.
TEST(RealByComplex, KeepsAnInfinityInItsComponent) {
  const double infinity = std::numeric_limits<double>::infinity();
  const auto a = matrix(40, 40, constant(1));
  const auto multiply = [&]<class Layout>(Layout /*layout*/) {
    using Vectors = Dense<Kokkos::complex<double>, Layout>;
    const Vectors c("C", 40, 2);
    gemm("N", "N", 2, a, matrix<Vectors>(40, 2, constant({infinity, 1})), 0, c);
    return has(c, constant({infinity, 80}));
  };
  EXPECT_TRUE(multiply(Kokkos::LayoutLeft()));
  EXPECT_TRUE(multiply(Kokkos::LayoutRight()));
}

TEST(MixedProduct, StaysWithinTheWorkspaceCap) {
  using Complex = Kokkos::complex<float>;
  Random random("mixed");
  const auto check = [&](const auto& a, const auto& b, const auto& c, std::size_t cap) {
    const ScopedSettings limited([&](Settings& settings) {
      settings.workspace_cap = cap;
      settings.pin = {"mixed_gemm.f64.blocked", "mixed_gemm.f64.gpu_blocked"};
    });
    EXPECT_TRUE(computes("NN", 2, a, b, -1, c, [&] { gemm("N", "N", 2, a, b, -1, c); })) << cap;
    const auto plan =
        explain(Kokkos::DefaultExecutionSpace(), gemm_problem("N", "N", 2, a, b, -1, c));
    EXPECT_TRUE(mentions(plan, {cap == 0 ? "direct runs" : "blocked runs"}));
  };
  for (const std::size_t cap : {0, 1 << 16}) {
    const auto a = matrix<Dense<float>>(70, 90, uniform(random));
    check(a, matrix<Dense<Complex>>(90, 65, uniform(random)),
          matrix<Dense<Complex>>(70, 65, uniform(random)), cap);
    if (cap == 0) continue;
    check(a, matrix<Dense<float>>(90, 65, uniform(random)), matrix(70, 65, uniform(random)), cap);
  }
}

}  // namespace
}  // namespace inlay::test
