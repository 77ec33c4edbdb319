#pragma once

#include "routines/qr/gpu/executor.hpp"

namespace inlay::qr {

/// `run_unblocked` on each team's columns, in scratch if they fit.
template <class T>
struct UnblockedKernel {
  Arguments<T> arguments;
  UnblockedPlan plan;

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    const Strided<T> a = arguments.a.block(0, team.league_rank() * plan.team_columns,
                                           arguments.a.rows, plan.team_columns);
    Arguments<T> local = arguments;
    local.a = a;
    if (plan.pitch > 0) {
      local.a = {reinterpret_cast<T*>(allocate_scratch(team, plan.scratch_bytes)), a.rows, a.cols,
                 1, plan.pitch};
      copy_elements(team, a, local.a, a.row_major());
    }
    run_unblocked(TeamExecutor<Team, T>{team, plan.lane_bits}, local);
    if (plan.pitch > 0) copy_elements(team, local.a, a, a.row_major());
  }

 private:
  template <class Team>
  INLAY_FUNCTION static void copy_elements(const Team& team, Strided<T> from, Strided<T> to,
                                           bool is_row_major) {
    constexpr int batch = 4;
    if (is_row_major) {
      from = from.transposed();
      to = to.transposed();
    }
    const int rows = static_cast<int>(from.rows), size = rows * static_cast<int>(from.cols);
    INLAY_NO_UNROLL
    for (int first = thread_index(team); first < size; first += batch * team_size) {
      T values[batch] = {};
      INLAY_UNROLL
      for (int u = 0, e = first; u < batch; ++u, e += team_size) {
        if (e < size) values[u] = from(e % rows, e / rows);
      }
      INLAY_UNROLL
      for (int u = 0, e = first; u < batch; ++u, e += team_size) {
        if (e < size) to(e % rows, e / rows) = values[u];
      }
    }
    barrier(team);
  }
};

}  // namespace inlay::qr
