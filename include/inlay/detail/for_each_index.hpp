#pragma once

#include <string_view>

#include "inlay/detail/launch_on.hpp"

namespace inlay::detail {

template <class Body>
struct GridStrideLoop {
  static constexpr int team_size = 256;

  Index count;
  Body body;

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    const Index stride = Index{team.league_size()} * team_size;
    for (Index i = Index{team.league_rank()} * team_size + team.team_rank(); i < count;
         i += stride) {
      body(i);
    }
  }
};

/// Queues `body(i)` for each i below `count` on a GPU. Unlike Kokkos::parallel_for, its first use
/// in a translation unit is legal during stream capture.
template <class ExecutionSpace, class Body>
void for_each_index(std::string_view label, const Space& space, Index count, const Body& body) {
  using Loop = GridStrideLoop<Body>;
  constexpr Index max_teams = Index{1} << 20;
  const auto teams = static_cast<int>(min(ceil_div(count, Loop::team_size), max_teams));
  LaunchOn<ExecutionSpace>::template launch<Loop::team_size, 1, 1>(label, space, teams, 0,
                                                                   Loop{count, body});
}

}  // namespace inlay::detail
