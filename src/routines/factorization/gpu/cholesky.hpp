#pragma once

#include <optional>

#include "inlay/collective/factorization/cholesky_tile.hpp"
#include "inlay/collective/gemm/mainloop.hpp"
#include "inlay/component.hpp"
#include "inlay/workspace.hpp"
#include "routines/factorization/gpu/dataflow.hpp"
#include "routines/factorization/recursion.hpp"

namespace inlay::kernels {

/// Left-looking Cholesky factorization of a lower trapezoid in one launch. A task is one tile, in
/// column-major order. It subtracts the products of earlier columns as they appear, which is the
/// look-ahead, and publishes its own result strip by strip. Counter i counts the finished strips of
/// tile row i. A league of one team needs no counters.
template <class Tile>
struct CholeskyKernel {
  using T = typename Tile::Element;
  static constexpr int order = Tile::m, strip_width = Tile::k;
  static constexpr int strips_per_tile = order / strip_width;
  static constexpr std::size_t scratch_bytes =
      CholeskyTile<Tile>::scratch_bytes + Mainloop<Tile>::scratch_bytes + Dataflow::scratch_bytes;

  Strided<T> a;
  PanelStatus status;
  Dataflow::Counters counters;

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    if constexpr (!Tile::Instruction::compiled) {
      arch::abort_not_compiled();
    } else {
      run_task(team);
    }
  }

 private:
  template <class Team>
  INLAY_FUNCTION void run_task(const Team& team) const {
    const Dataflow dataflow(team, counters);
    const bool is_single_team = team.league_size() == 1;
    int tile_row =
        is_single_team ? 0 : dataflow.broadcast(team, [&] { return dataflow.take_ticket(team); });
    int tile_col = 0;
    while (tile_row >= counters.count) tile_row -= counters.count - ++tile_col;
    const int row = tile_row * order, col = tile_col * order;

    CholeskyTile<Tile> tile(team, a.block(row, col, order, order), row == col);
    if (row == 0 && thread_index(team) == 0) status.initialize();
    const Mainloop<Tile> mainloop(team);
    const int first_strip = tile_col * strips_per_tile;
    arch::Of<Team>::wait_for_stores();  // so that any increment also releases the status
    barrier(team);
    for (int strip = 0; strip < first_strip;) {
      const int end = dataflow.broadcast(team, [&] {
        const int above = row == col ? first_strip : dataflow.wait_for(team, tile_col, strip + 1);
        return detail::min(above, dataflow.wait_for(team, tile_row, strip + 1));
      });
      const auto get_block = [&](int first_row) {
        return Strided<const T>{a.data, a.rows, a.cols, a.row_stride, a.col_stride}.block(
            first_row, strip * strip_width, order, (end - strip) * strip_width);
      };
      Strided<const T> adjoint = get_block(col).transposed();
      adjoint.conjugate = true;
      mainloop.multiply_add(team, tile.accumulator, get_block(row), adjoint);
      strip = end;
    }

    const auto publish_strip = [&] {
      if (!is_single_team) dataflow.publish_after_barrier(team, tile_row);
    };
    if (row == col) {
      tile.factor(team, {status.info, status.offset + col}, publish_strip);
    } else {
      const auto wait_for_strip = [&](int first) {
        if (thread_index(team) == 0) {
          dataflow.wait_for(team, tile_col, first_strip + first / strip_width + 1);
        }
        barrier(team);
      };
      tile.solve(team, a.block(col, col, order, order), wait_for_strip, publish_strip);
    }
    if (is_single_team) return;
    dataflow.publish(team, tile_row);
    dataflow.finish(team);
  }
};

struct CholeskyPlan {
  Index panel_width;
};

/// The PlannedKernel of potrf on a GPU.
template <class Launcher, class Tile>
struct CholeskyLauncher {
  using Op = CholeskyProblem;
  using Kernel = CholeskyKernel<Tile>;
  static constexpr const char* requirement = "a counter for each row of tiles";

  static std::optional<CholeskyPlan> make_plan(const BasicCall<Op>& call) {
    if (detail::ceil_div(call.problem.a.rows, Kernel::order) + 2 > Workspace::counter_count) {
      return std::nullopt;
    }
    return {{Index{Kernel::order} * detail::ceil_div(call.device->compute_units, 4)}};
  }

  static void run(const BasicCall<Op>& call, const CholeskyPlan& plan) {
    factorization::factor_recursively(call, call.problem, Panels(call, plan));
  }

 private:
  class Panels final : public factorization::CholeskyKernels {
   public:
    Panels(const BasicCall<Op>& call, const CholeskyPlan& plan) : call_(call), plan_(plan) {
      if (call.problem.a.rows > Kernel::order) workspace_.emplace(call.space, 0);
    }

    Index get_panel_width(Index /*row_count*/) const override { return plan_.panel_width; }
    bool takes_tall_panels() const override { return true; }

    bool factor_panel(const Matrix& panel, Index offset) const override {
      const auto rows = static_cast<int>(detail::ceil_div(panel.rows, Kernel::order));
      const auto cols = static_cast<int>(detail::ceil_div(panel.cols, Kernel::order));
      Launcher::template launch<Tile::threads, Tile::blocks_per_sm, 1>(
          "inlay::potrf", call_.space, rows * cols - cols * (cols - 1) / 2, Kernel::scratch_bytes,
          Kernel{panel.as<typename Tile::Element>(),
                 {factorization::get_info_pointer(call_.problem.info), static_cast<int>(offset)},
                 Dataflow::Counters::make(workspace_ ? workspace_->counters() : nullptr,
                                          Workspace::counter_count, rows)});
      return true;
    }

   private:
    const BasicCall<Op>& call_;
    CholeskyPlan plan_;
    std::optional<Workspace> workspace_;
  };
};

}  // namespace inlay::kernels
