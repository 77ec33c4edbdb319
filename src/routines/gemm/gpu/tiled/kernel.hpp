#pragma once

#include "inlay/collective/gemm/mainloop.hpp"
#include "inlay/collective/gemm/split_k.hpp"
#include "inlay/signals/publish.hpp"
#include "routines/gemm/collective_arguments.hpp"
#include "routines/gemm/gpu/double_output.hpp"

namespace inlay::kernels {

/// The tiled GEMM kernel: each team runs the Mainloop on one tile that `Scheduler` assigns to it,
/// and stores the result through `TileEpilogue`.
template <class Tile, class Scheduler = TileScheduler,
          class TileEpilogue = Epilogue<typename Tile::Element, typename Tile::Sum>>
struct TiledGemm {
  using Source = typename Mainloop<Tile>::Source;
  static constexpr std::size_t scratch_bytes = Mainloop<Tile>::scratch_bytes;

  Source source;
  Operands<Tile> operands;
  TileEpilogue epilogue;
  Index c_batch_stride;
  Scheduler scheduler;
  SplitKReduction<typename Tile::Instruction::Accumulator> split_k;
  SignalTarget signals;
  const int* condition = nullptr;  ///< If not null, the kernel does nothing while this is zero
  bool has_double_output;

  /// In herk, the imaginary parts of the diagonal are cleared before and after the epilogue.
  bool has_real_diagonal;

  TiledGemm(const Problem& problem, const Scheduler& tile_scheduler,
            const TileEpilogue& tile_epilogue)
      : source(make_source<Source>(problem)),
        operands(make_operands<Tile>(problem)),
        epilogue(tile_epilogue),
        c_batch_stride(problem.c.batch_stride),
        scheduler(tile_scheduler),
        signals(problem.signal_target()),
        has_double_output(problem.c.type == Type::f64),
        has_real_diagonal(problem.part != Part::full &&
                          problem.a.conjugate != problem.b.conjugate) {}

  TiledGemm(const Problem& problem, const Plan& plan)
      : TiledGemm(problem, make_tile_scheduler(problem, plan),
                  make_epilogue<typename Tile::Element, typename Tile::Sum>(problem)) {}

  template <class Team>
  INLAY_FUNCTION void operator()([[maybe_unused]] const Team& team) const {
    static_assert(TileSchedulerLike<Scheduler, Team> && EpilogueLike<TileEpilogue, Tile, Team>);
    if constexpr (Mainloop<Tile>::template compiled<Team>) {
      if (condition == nullptr || *condition != 0) compute_tile(team);
    } else {
      arch::abort_not_compiled();
    }
  }

 private:
  /// After a deeper main loop, C would have been evicted from L2, and its latency matters little.
  static constexpr Index max_prefetch_depth = 512;

  template <class Team>
  INLAY_FUNCTION void compute_tile(const Team& team) const {
    const Assignment work = scheduler.get_team_assignment(team);
    const Mainloop<Tile> mainloop(team);
    const ThreadMap<Tile>& map = mainloop.get_thread_map();
    const auto prefetch_c = [&] {
      if (work.depth > max_prefetch_depth) return;
      dispatch_with_double_output(epilogue, has_double_output, [&](const auto& typed) {
        typed.prefetch_tile(team, map, work, work.batch_index * c_batch_stride);
      });
    };

    AccumulatorOf<Tile> accumulator;
    const Operands<Tile> item = operands.get_item(work.batch_index);
    if (!mainloop.multiply_once(team, accumulator, item, work, source, prefetch_c)) return;
    if (!split_k.template reduce_partials<Tile::threads>(team, work, accumulator)) return;
    accumulator.conjugate_if(operands.a.conjugate);
    clear_imaginary_diagonal(map, work);
    dispatch_with_double_output(epilogue, has_double_output, [&](const auto& typed) {
      typed.store_tile(accumulator, map, work, work.batch_index * c_batch_stride);
    });
    clear_imaginary_diagonal(map, work);
    publish_tile(team, work);
  }

  /// Each thread clears the elements that it stores, so this needs no barrier.
  INLAY_FUNCTION void clear_imaginary_diagonal([[maybe_unused]] const ThreadMap<Tile>& map,
                                               [[maybe_unused]] const Assignment& work) const {
    if constexpr (is_complex<typename Tile::Element> && clears_diagonal(Tile::m, Tile::n)) {
      if (!has_real_diagonal) return;
      const int row = work.tile_row * Tile::m + map.wave_origin.i;
      const int col = work.tile_col * Tile::n + map.wave_origin.j;
      if (row >= col + Tile::wave_n || col >= row + Tile::wave_m) return;
      const arch::Position first = Tile::Instruction::c_lane(map.lane);
      INLAY_NO_UNROLL
      for (int v = 0; v < AccumulatorOf<Tile>::size; ++v) {
        const arch::Position p =
            LayoutOf<Tile>::map_position(first, AccumulatorOf<Tile>::get_position(v));
        const int i = row + p.i;
        if (i == col + p.j && i < epilogue.c.rows) epilogue.c(i, i).imag(0);
      }
    }
  }

  /// A cluster raises one signal, after all its teams have stored their tiles.
  template <class Team>
  INLAY_FUNCTION void publish_tile(const Team& team, const Assignment& work) const {
    using Cluster = typename Tile::Cluster;
    if (signals.counters == nullptr) return;
    if constexpr (Cluster::size > 1) {
      Cluster::wait(Cluster::signal(team));
      if (Cluster::rank(team) != 0) return;
    }
    publish_tile_at(team, signals, work.launch_index);
  }
};

}  // namespace inlay::kernels
