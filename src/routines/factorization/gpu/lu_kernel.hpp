#pragma once

#include "inlay/collective/factorization/lu_panel.hpp"
#include "routines/factorization/gpu/dataflow.hpp"

namespace inlay::kernels {

/// Left-looking LU factorization in one launch. A task is one LuPanel, on a team or a cluster. It
/// applies the steps of earlier panels as they are published, which is the look-ahead, and then
/// publishes its own. A second set of tasks permutes the rows once no panel reads them any more.
template <class Shape>
struct LuKernel {
  using Cluster = typename Shape::Cluster;
  static constexpr std::size_t scratch_bytes =
      LuPanel<Shape>::scratch_bytes + Dataflow::scratch_bytes;

  /// A publication stalls a wave for about a microsecond.
  static constexpr int steps_per_publication = detail::min(+Shape::width, 8);

  /// Each team increments these.
  static constexpr int publication_counter = 0, finished_counter = 1, counter_count = 2;

  LuOperands<typename Shape::Element> operands;
  int panel_count;
  Dataflow::Counters counters;
  int* positions;  ///< Workspace for each row
  int* tickets;    ///< Workspace for each cluster

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    const Dataflow dataflow(team, counters);
    LuPanel<Shape> panel(team, operands);
    const int ticket = take_ticket(team, dataflow);
    panel.select_columns(ticket % panel_count * Shape::width);
    if (ticket < panel_count) {
      factor_panel(team, dataflow, panel, ticket * Shape::width);
    } else {
      if (thread_index(team) == 0) {
        dataflow.wait_for(team, finished_counter, panel_count * Cluster::size);
      }
      barrier(team);
      panel.load_positions(positions);
      panel.move_rows(team);
    }
    dataflow.finish(team);
  }

 private:
  template <class Team>
  INLAY_FUNCTION int take_ticket(const Team& team, const Dataflow& dataflow) const {
    if constexpr (Cluster::size == 1) {
      const int ticket = dataflow.broadcast(team, [&] { return dataflow.take_ticket(team); });
      barrier(team);
      return ticket;
    } else {
      int& ticket = tickets[team.league_rank() / Cluster::size];
      if (Cluster::rank(team) == 0 && thread_index(team) == 0) ticket = dataflow.take_ticket(team);
      Cluster::wait(Cluster::signal(team));
      return ticket;
    }
  }

  template <class Team>
  INLAY_FUNCTION void factor_panel(const Team& team, const Dataflow& dataflow,
                                   LuPanel<Shape>& panel, int first_col) const {
    const int step_count = operands.get_step_count();
    panel.load();
    if (first_col == 0 && Cluster::rank(team) == 0 && thread_index(team) == 0) {
      operands.status.initialize();
    }

    // The teams of a cluster exchange messages in every step, so none is a publication ahead.
    int published = 0;
    INLAY_NO_UNROLL
    for (int step = 0; step < detail::min(first_col, step_count); step += Shape::depth) {
      if (step >= published) {
        published = dataflow.broadcast(team, [&] {
          const int target = (step / steps_per_publication + 1) * Cluster::size;
          return dataflow.wait_for(team, publication_counter, target) / Cluster::size *
                 steps_per_publication;
        });
      }
      panel.update(team, step);
    }

    const int end = detail::min(first_col + Shape::width, step_count);
    INLAY_NO_UNROLL
    for (int step = first_col; step < end; ++step) {
      panel.eliminate(team, step);
      if ((step + 1) % steps_per_publication == 0 || step + 1 == end) {
        dataflow.publish(team, publication_counter);
      }
    }
    if (!operands.has_pivots()) return;
    if (first_col < step_count && end == step_count) panel.store_positions(positions);
    dataflow.publish(team, finished_counter);
  }
};

/// A matrix that is one panel needs no workspace.
template <class Shape>
struct OnePanelLuKernel {
  static constexpr std::size_t scratch_bytes = LuPanel<Shape>::scratch_bytes;

  LuOperands<typename Shape::Element> operands;

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    factor_lu<Shape>(team, operands);
  }
};

}  // namespace inlay::kernels
