#include "inlay/tuning.hpp"

#include "inlay/gemm.hpp"
#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/scoped_settings.hpp"
#include "support/tools.hpp"

namespace inlay::test {
namespace {

class Tunings : public testing::Test {
 protected:
  using Host = Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace>;

  void SetUp() override { configure_tunings({direct}); }
  void TearDown() override { configure_tunings({}); }

  static std::string component_for(const char* trans_a, Index n) {
    const Host a("A", 50, 50), b("B", 50, n), c("C", 50, n);
    return events_of([&] { gemm(trans_a, "N", 1.0, a, b, 0.0, c); }).regions.at(0);
  }

  const Tuning direct{Type::f64, 50, 40, 50, "LLL", "gemm.f64.direct", 8, 24};
};

TEST_F(Tunings, ApplyToTheirShapeAlone) {
  EXPECT_EQ(component_for("N", 40), direct.component);
  EXPECT_NE(component_for("N", 41), direct.component);
  EXPECT_NE(component_for("T", 40), direct.component);
  EXPECT_TRUE(settings().pin.empty());

  const Host a("A", 50, 50), b("B", 50, 40), c("C", 50, 40);
  EXPECT_TRUE(mentions(explain(Host::execution_space(), gemm_problem("N", "N", 1, a, b, 0, c)),
                       {"gemm.f64.direct runs: tiles of 8 x 24"}));
}

TEST_F(Tunings, GiveWayToTheSettings) {
  {
    const ScopedSettings pinned([](Settings& s) { s.pin = {"gemm.f64.baseline"}; });
    EXPECT_EQ(component_for("N", 40), "gemm.f64.baseline");
  }
  const ScopedSettings excluded([&](Settings& s) { s.exclude = {direct.component}; });
  EXPECT_NE(component_for("N", 40), direct.component);
}

TEST_F(Tunings, BadOnesAreRefusedAndChangeNothing) {
  const auto refused = [&](const char* phrase, void (*spoil)(Tuning&)) {
    Tuning bad = direct;
    spoil(bad);
    return fails_with({phrase}, [&] { configure_tunings({bad}); });
  };
  EXPECT_TRUE(refused("gemm.f64.baseline", [](Tuning& t) { t.component = "gemm.f64.diret"; }));
  EXPECT_TRUE(refused("\"LLX\"", [](Tuning& t) { t.layouts = "LLX"; }));
  EXPECT_TRUE(refused("50 x 0 x 50", [](Tuning& t) { t.n = 0; }));
  EXPECT_TRUE(refused("8 x 0", [](Tuning& t) { t.tile_n = 0; }));
  EXPECT_EQ(component_for("N", 40), direct.component);
}

}  // namespace
}  // namespace inlay::test
