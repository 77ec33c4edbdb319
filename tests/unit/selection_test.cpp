// The built-in components and the settings, with no device and no Kokkos::initialize.

#include "runtime/selection.hpp"

#include <cstdlib>
#include <iostream>

#include "inlay/detail/kokkos.hpp"
#include "inlay/dispatch.hpp"
#include "inlay/registry.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "support/scoped_settings.hpp"
#include "unit/calls.hpp"

namespace inlay::test {
namespace {

INLAY_PLUGIN(toys, registry) {
  const auto nothing = [](const Call&) {};
  const auto plan = [](const Call&) { return Plan{0, 16, 8, 4}; };
  registry.add_family("toy", {need::architecture == "toy"});
  registry.add({"toy.flat", 3000, {need::k == 1}, nothing});
  registry.add({"toy.vector", 2900, {need::instruction("wide")}, nothing});
  registry.add({"toy.good", 2000, {}, nothing, plan});
  registry.add({"toy.goodish", 1500, {}, nothing});
}

std::string explanation() {
  Device toy;
  toy.name = "a toy";
  toy.architecture = "toy";
  return explain_selection(call_on(toy, 2, 3, 4));
}

TEST(Explain, SaysWhatRunsAndWhyEachOtherDoesNot) {
  const std::string text = explanation();
  EXPECT_TRUE(
      mentions(text, {"gemm f64: A 2 x 4", "on a toy", "toy.good runs: tiles of 16 x 8 x 4",
                      "toy.flat needs k = 1, but k is 4", "toy.vector needs the instruction wide",
                      "toy.goodish matches, but its rank 1500 is under 2000"}));
  for (const auto& component : Registry::global().get_components()) {
    const bool is_relevant = component->path.starts_with("gemm.f64.") ||
                             component->path.starts_with("toy.") ||
                             component->path.starts_with("gemm.vendor.");
    EXPECT_EQ(text.find("  " + component->path + ' ') != std::string::npos, is_relevant)
        << component->path;
  }
}

TEST(Explain, NamesTheSettingThatDecided) {
  {
    const ScopedSettings pinned([](Settings& s) { s.pin = {"toy.goodish"}; });
    EXPECT_TRUE(mentions(explanation(), {"toy.goodish runs", "but toy.goodish is pinned"}));
  }
  {
    const ScopedSettings excluded([](Settings& s) { s.exclude = {"toy.good"}; });
    EXPECT_TRUE(mentions(explanation(), {"toy.goodish runs", "toy.good is excluded"}));
  }
  const ScopedSettings none([](Settings& s) { s.exclude = {"toy", "gemm"}; });
  EXPECT_TRUE(mentions(explanation(), {"no component runs"}));
}

TEST(BuiltIn, EveryTypeHasOneBestComponentOnEveryDevice) {
  std::vector<Device> devices = {Device(), device_of({})};
  if (detail::gpu_backend == Backend::cuda) devices.push_back(h100_like());
  if (detail::gpu_backend == Backend::hip)
    devices.insert(devices.end(), {mi300_like(), rdna_like()});
  const Index sizes[] = {1, 7, 48, 3000};
  for (const Device& device : devices) {
    for (const Type type : {Type::f32, Type::f64, Type::c32, Type::c64}) {
      for (int shape = 0; shape < 64; ++shape) {
        Call call = call_on(device, sizes[shape % 4], sizes[shape / 4 % 4], sizes[shape / 16]);
        call.space.serial = std::is_same_v<Kokkos::DefaultHostExecutionSpace, detail::Serial> &&
                            device.backend == Backend::host;
        call.problem.a.type = call.problem.b.type = call.problem.c.type = type;
        ASSERT_NE(select(call), nullptr) << explain_selection(call);
      }
    }
  }
}

#if INLAY_HAS_GPU
TEST(BuiltIn, CapabilitiesChooseTheMatrixInstructionAndNamesDoNot) {
  // On an unknown device a larger product would go to the vendor.
  const bool cuda = detail::gpu_backend == Backend::cuda;
  Device device = cuda ? h100_like() : mi300_like();
  device.name = device.architecture = "not yet built";
  EXPECT_EQ(select(call_on(device, 199, 199, 199))->path,
            cuda ? "gemm.f64.wave_dmma" : "gemm.f64.wave_mfma");
  device.instructions.clear();
  EXPECT_EQ(select(call_on(device, 199, 199, 199))->path, "gemm.f64.fma");
}
#endif

TEST(Run, BeforeKokkosIsInitialisedIsAnError) {
  const Device host;
  EXPECT_TRUE(fails_with({"inlay::gemm", "Kokkos::initialize"},
                         [&] { run(Space(), call_on(host, 1, 1, 1).problem); }));
}

TEST(Settings, BadValuesAreRefusedAndChangeNothing) {
  const auto refused = [](Phrases phrases, void (*change)(Settings&)) {
    Settings requested;
    requested.workspace_cap = 1;
    change(requested);
    return fails_with(phrases, [&] { configure(requested); });
  };
  EXPECT_TRUE(
      refused({"pin", "\"toy.goo\"", "toy.good"}, [](Settings& s) { s.pin = {"toy.goo"}; }));
  EXPECT_TRUE(refused({"exclude", "\"\""}, [](Settings& s) { s.exclude = {""}; }));
  EXPECT_TRUE(refused({"tile is 64 x 0"}, [](Settings& s) { s.tile_m = 64; }));
  EXPECT_TRUE(refused({"tile is -1 x -1"}, [](Settings& s) { s.tile_m = s.tile_n = -1; }));
  EXPECT_TRUE(refused({"split is -2"}, [](Settings& s) { s.split = -2; }));
  EXPECT_EQ(settings().workspace_cap, Settings().workspace_cap);
}

// NOLINTBEGIN(concurrency-mt-unsafe)
[[noreturn]] void print_settings_under(const char* variable, const char* value) {
  setenv(variable, value, 1);
  try {
    std::cerr << "report " << settings().report << " cap " << settings().workspace_cap << " log "
              << settings().log;
    for (const std::string& path : settings().pin) std::cerr << " pin=" << path << ';';
    for (const std::string& path : settings().exclude) std::cerr << " exclude=" << path << ';';
  } catch (const std::runtime_error& error) {
    std::cerr << error.what();
  }
  std::exit(0);
}
// NOLINTEND(concurrency-mt-unsafe)

void expect_settings(const char* variable, const char* value, const char* pattern) {
  // The environment is read once, so each case needs a fresh process.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(print_settings_under(variable, value), testing::ExitedWithCode(0), pattern);
}

TEST(Settings, StartFromTheEnvironment) {
  expect_settings("INLAY_LOG", "1", "log 1");
  expect_settings("INLAY_LOG", "0", "log 0");
  expect_settings("INLAY_LOG", "yes", "INLAY_LOG is \"yes\"; it must be 0 or 1");
  expect_settings("INLAY_REPORT", "1", "report 1");
  expect_settings("INLAY_WORKSPACE_CAP_MIB", "3", "cap 3145728 ");
  expect_settings("INLAY_WORKSPACE_CAP_MIB", "3M", "is \"3M\"; it must be a whole number");
  expect_settings("INLAY_PIN", "toy.good , gemm", "pin=toy.good; pin=gemm;");
  expect_settings("INLAY_SETTINGS_FILE", "a.yaml", "not linked with Inlay::teuchos.*cap ");
  expect_settings("INLAY_EXCLUDE", "toy", "exclude=toy;");
  expect_settings("INLAY_EXCLUDE", "toys", "\"toys\", which is no component or family");
}

}  // namespace
}  // namespace inlay::test
