#include "inlay/workspace.hpp"

#include <gtest/gtest.h>

#include <cstdint>

#include "inlay/views.hpp"
#include "support/tools.hpp"

namespace inlay::test {
namespace {

class Workspaces : public testing::Test {
 protected:
  const Kokkos::DefaultExecutionSpace instance{};
  const Space space = space_of(instance);
};

TEST_F(Workspaces, LoansAtOneTimeAreAlignedAndApart) {
  constexpr std::size_t bytes = 300000;
  const Workspace first(space, bytes);
  const Workspace second(space, bytes);
  const auto x = reinterpret_cast<std::uintptr_t>(first.data<char>());
  const auto y = reinterpret_cast<std::uintptr_t>(second.data<char>());
  EXPECT_EQ((x | y) % 1024, 0U);
  EXPECT_GE(x < y ? y - x : x - y, bytes);
  EXPECT_NE(first.counters(), second.counters());
}

TEST_F(Workspaces, CountersAreZero) {
  const Workspace loan(space, 1);
  const Kokkos::View<unsigned*> counters(loan.counters(), Workspace::counter_count);
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), counters);
  for (int i = 0; i < Workspace::counter_count; ++i) ASSERT_EQ(host(i), 0U) << i;
}

TEST_F(Workspaces, SlowGrowthSeldomAllocates) {
  const Events events = events_of([&] {
    for (std::size_t bytes = 64 << 20; bytes < 128 << 20; bytes += 64 << 10) {
      const Workspace loan(space, bytes);
    }
  });
  EXPECT_LE(events.allocations.size(), 10U);
}

TEST_F(Workspaces, TooMuchIsRefusedAndThePoolGoesOn) {
  EXPECT_THROW(Workspace(space, std::size_t{1} << 58), WorkspaceUnavailable);
  EXPECT_NE(Workspace(space, 1000).data<char>(), nullptr);
}

}  // namespace
}  // namespace inlay::test
