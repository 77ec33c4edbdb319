// The dispatcher, watched by components that take only these tests' calls and compute nothing.

#include <gtest/gtest.h>

#include <cstring>

#include "inlay/gemm.hpp"
#include "inlay/registry.hpp"
#include "support/errors.hpp"
#include "support/scoped_settings.hpp"
#include "support/tools.hpp"

namespace inlay::test {
namespace {

using Labels = std::vector<std::string>;

constexpr char caller[] = "spied call";
Problem received;
std::size_t received_cap = 0;

/// Takes m = 7 or 8, and passes m = 8 on to another component with 1000 bytes of the cap reserved.
struct CountingKernel {
  using Op = Problem;
  static constexpr const char* requirement = "seven or eight rows";
  static inline int plan_count = 0;
  static inline Index received_plan = 0;

  static std::optional<Index> make_plan(const Call& call) {
    if (call.problem.m() != 7 && call.problem.m() != 8) return std::nullopt;
    ++plan_count;
    return 10 * call.problem.m();
  }

  static void run(const Call& call, Index plan) {
    received_plan = plan;
    if (call.problem.m() == 7) return;
    Context context = call;
    context.reserve_workspace(1000);
    Problem block = call.problem;
    block.a = block.a.block(6, 0, 4, block.k());
    block.c = block.c.block(6, 0, 4, block.n());
    inlay::run(context, block);
  }
};

INLAY_PLUGIN(spies, registry) {
  const auto spied = [](const Call& call) { return std::strcmp(call.problem.caller, caller) == 0; };
  const auto record = [](const Call& call) {
    received = call.problem;
    received_cap = call.workspace_cap;
  };
  const auto starve = [](const Call&) { throw WorkspaceUnavailable("out of memory"); };
  const int top = builtin_rank_limit;
  registry.add_family("spy", {need::that("a spied call", spied)});
  registry.add({"spy.greedy", top + 2, {need::m == 5}, starve});
  registry.add({"spy.broken", top + 2, {need::m == 6}, [](const Call&) { detail::fail("broke"); }});
  registry.add(PlannedComponent<CountingKernel>{{"spy.planned", top + 2}, {}});
  registry.add({"spy.first", top + 1, {}, record});
  registry.add({"spy.second", top, {}, record});
}

class Dispatch : public testing::Test {
 protected:
  /// Disjoint blocks of one column-major matrix, as in the update of an LU factorisation.
  Problem problem(Index m) const {
    const auto block = [&](Index i, Index j, Index rows, Index cols) {
      return Matrix{memory.data() + i + 32 * j, rows, cols, 1, 32};
    };
    return detail::gemm_problem(caller, "N", "N", {1}, block(3, 0, m, 3), block(0, 3, 3, 4), {0},
                                block(3, 3, m, 4));
  }

  Labels regions(const Problem& problem) const {
    return events_of([&] { run(space_of(space), problem); }).regions;
  }

  const Kokkos::DefaultExecutionSpace space{};
  const Kokkos::View<double*> memory{"memory", 32 * 32};
};

TEST_F(Dispatch, APluginOutranksTheBuiltInComponents) {
  EXPECT_EQ(regions(problem(2)), Labels{"spy.first"});
  EXPECT_TRUE(mentions(explain(space, problem(2)), {"spy.first runs"}));
}

TEST_F(Dispatch, CacheableNeedsAreEvaluatedOnceAndLateComponentsAreSeen) {
  static int evaluation_count = 0;
  static bool is_enabled = false;
  EXPECT_EQ(regions(problem(9)), Labels{"spy.first"});
  if (evaluation_count == 0) {  // the test may be repeated
    Registry::global().add(
        {"spy.late",
         builtin_rank_limit + 3,
         {need::device("any device", [](const Device&) { return ++evaluation_count > 0; }),
          need::that("to be enabled", [](const Call&) { return is_enabled; })},
         [](const Call&) {}});
  }
  is_enabled = true;
  EXPECT_EQ(regions(problem(9)), Labels{"spy.late"});
  const int before = evaluation_count;
  is_enabled = false;
  EXPECT_EQ(regions(problem(9)), Labels{"spy.first"});
  EXPECT_EQ(evaluation_count, before);
}

TEST_F(Dispatch, APlanIsMadeOnceAndPassedToRun) {
  CountingKernel::plan_count = 0;
  EXPECT_EQ(regions(problem(7)), Labels{"spy.planned"});
  EXPECT_EQ(CountingKernel::plan_count, 1);
  EXPECT_EQ(CountingKernel::received_plan, 70);
  EXPECT_TRUE(mentions(explain(space, problem(2)), {"spy.planned needs seven or eight rows"}));
}

TEST_F(Dispatch, ANestedCallOnASubBlockSharesTheWorkspaceCap) {
  const Problem whole = problem(8);
  EXPECT_EQ(regions(whole), (Labels{"spy.planned", "spy.first"}));
  EXPECT_EQ(received.m(), 2);
  EXPECT_EQ(received.c.data, &whole.c.as<double>()(6, 0));
  EXPECT_EQ(received_cap, settings().workspace_cap - 1000);
}

TEST_F(Dispatch, SettingsPinAndExclude) {
  const auto under = [&](const Labels& pin, const Labels& exclude) {
    const ScopedSettings changed([&](Settings& s) {
      s.pin = pin;
      s.exclude = exclude;
    });
    return regions(problem(2)).at(0);
  };
  EXPECT_EQ(under({"spy.second"}, {}), "spy.second");
  EXPECT_EQ(under({"spy.greedy"}, {}), "spy.first") << "a pin that does not match is passed over";
  EXPECT_EQ(under({"spy.first"}, {"spy.first"}), "spy.second");
  EXPECT_EQ(under({}, {"spy"}).rfind("gemm.f64.", 0), 0U);
  EXPECT_TRUE(fails_with({caller, "nothing can run", "spy.first is excluded"},
                         [&] { under({}, {"spy", "gemm"}); }));
}

TEST_F(Dispatch, TheNextComponentRunsWhenOneHasNoWorkspace) {
  EXPECT_EQ(regions(problem(5)), (Labels{"spy.greedy", "spy.first"}));
  const ScopedSettings alone([](Settings& s) { s.exclude = {"gemm", "spy.first", "spy.second"}; });
  EXPECT_TRUE(fails_with({"spy.greedy failed: out of memory"}, [&] { regions(problem(5)); }));
}

TEST_F(Dispatch, OtherErrorsReachTheCallerAndCloseTheRegion) {
  const Events events = events_of(
      [&] { EXPECT_TRUE(fails_with({"broke"}, [&] { run(space_of(space), problem(6)); })); });
  EXPECT_EQ(events.regions, Labels{"spy.broken"});
  EXPECT_EQ(events.unclosed, 0);
}

TEST_F(Dispatch, OnlyAnOutputThatOverlapsAnInputIsCopied) {
  Problem p = problem(2);
  regions(p);
  EXPECT_EQ(received.c.data, p.c.data);
  p.c.data = p.b.data;
  regions(p);
  EXPECT_NE(received.c.data, p.c.data);
}

TEST_F(Dispatch, AlphaZeroArrivesAsAnEmptyProduct) {
  Problem p = problem(2);
  p.alpha = {};
  regions(p);
  EXPECT_EQ(received.k(), 0);
  p.beta = {1};
  EXPECT_EQ(regions(p), Labels());
}

TEST_F(Dispatch, TheLogHasOneLineForEachDistinctProblem) {
  const auto log_of = [&](std::initializer_list<Index> sizes) {
    testing::internal::CaptureStderr();
    for (const Index m : sizes) run(space_of(space), problem(m));
    return testing::internal::GetCapturedStderr();
  };
  {
    const ScopedSettings quiet([](Settings& s) { s.log = false; });
    EXPECT_EQ(log_of({10}), "");
  }
  const ScopedSettings logging([](Settings& s) { s.log = true; });
  const std::string log = log_of({11, 11, 12, 11});
  EXPECT_EQ(std::ranges::count(log, '\n'), 2) << log;
  EXPECT_TRUE(mentions(log, {detail::text("inlay: ", problem(11), "; on "),
                             detail::text("\ninlay: ", problem(12)), ") spy.first runs\n"}));

  const std::string nested_log = log_of({8});
  EXPECT_EQ(std::ranges::count(nested_log, '\n'), 1) << nested_log;
  EXPECT_TRUE(mentions(nested_log, {"spy.planned runs"}));
}

}  // namespace
}  // namespace inlay::test
