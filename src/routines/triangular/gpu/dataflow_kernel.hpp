#pragma once

#include "inlay/arch/spin_wait.hpp"
#include "inlay/team/wave.hpp"
#include "routines/triangular/gpu/wave_strip.hpp"

namespace inlay::triangular {

/// trsm or trmm in one launch. A team computes a tile of b with `Cols` columns, and each of its
/// waves one strip of the tile. A wave applies all earlier strips in order, with `Depth` blocks of
/// a in flight, and then its own triangle. In a solve, that overlaps the later waves' products.
///
/// The tiles of one column of tiles have ranks, from the top for a solve and from the bottom for a
/// product. A solve reads the results of all lower ranks, and a product may overwrite its tile only
/// after they have read it. Teams draw tickets in order of rank, so a team waits only for teams
/// that have started.
template <class T, class Instruction, int Cols, int Depth, int MaxThreads>
struct DataflowKernel {
  using Strip = WaveStrip<T, Instruction, Cols>;
  static constexpr int cols = Cols, max_threads = MaxThreads, lanes = Instruction::lanes;

  /// A wave's scratch.
  struct Storage {
    typename Strip::Block block;
    typename Strip::Buffer buffer;
  };

  LowerForm<T> form;
  int wave_count;  ///< A multiple of `Depth` if there are several ranks
  int rank_count;  ///< At most the team size: each thread polls the flag of one rank
  int col_tile_count;

  /// The ticket counter, and then a flag for each tile. Unused if there is one rank.
  unsigned* counters;

  static std::size_t get_scratch_bytes(Index waves) {
    return waves * sizeof(Storage) + alignof(Storage) + scratch_size<Ticket>();
  }

  template <class Team>
  INLAY_FUNCTION void operator()([[maybe_unused]] const Team& team) const {
    if constexpr (Instruction::compiled) {
      compute_tile(team);
    } else {
      arch::abort_not_compiled();
    }
  }

 private:
  using Ticket = SharedArray<int, 1>;

  /// A wave's part of a team's work. Strips are numbered from the top of b.
  struct Task {
    int rank;
    int wave, lane;
    int first_strip;     ///< Of the tile
    int strip_count;     ///< Of the tile: fewer than `wave_count` at the bottom of b
    unsigned* flags;     ///< Of its column of tiles, by rank
    Strided<T> columns;  ///< Of b, with all their rows

    INLAY_FUNCTION bool has_rows() const { return wave < strip_count; }

    /// This wave's strip of the tile that starts at strip `first`.
    INLAY_FUNCTION Strided<T> get_strip(int first) const {
      return columns.block((first + wave) * Strip::rows, 0, Strip::rows, Cols);
    }
  };

  template <class Team>
  INLAY_FUNCTION Task take_task(const Team& team) const {
    const int thread = thread_index(team);
    int rank = 0, col_tile = team.league_rank();
    unsigned* flags = nullptr;
    if (rank_count > 1) {
      const Ticket ticket(team, ScratchIsSized());
      if (thread == 0) {
        ticket(0) = static_cast<int>(arch::Of<Team>::count(counters));
        if (ticket(0) == team.league_size() - 1) *counters = 0;
      }
      barrier(team);
      const int index = wave_uniform(team, ticket(0));
      rank = index / col_tile_count;
      col_tile = index - rank * col_tile_count;
      flags = counters + 1 + col_tile * rank_count;
    }
    const int first_strip = (form.is_solve ? rank : rank_count - 1 - rank) * wave_count;
    const int total = detail::ceil_div(static_cast<int>(form.b.rows), Strip::rows);
    return {rank,
            wave_uniform(team, thread / lanes),
            thread % lanes,
            first_strip,
            detail::min(wave_count, total - first_strip),
            flags,
            form.b.block(0, Index{col_tile} * Cols, form.b.rows, Cols)};
  }

  template <class Team>
  INLAY_FUNCTION void compute_tile(const Team& team) const {
    Storage* const storage = allocate_scratch<Storage>(team, wave_count);
    const Task task = take_task(team);
    const int thread = thread_index(team);
    const bool is_last = task.rank == rank_count - 1;
    auto& [block, buffer] = storage[task.wave];

    // A solve accumulates a x - alpha b.
    Strip strip(task.lane);
    if (form.is_solve) strip.load(task.get_strip(task.first_strip));
    const bool is_scaled = block.template load<lanes, 4>(
        team, task.lane, form, (task.first_strip + task.wave) * Strip::rows);
    if (form.is_solve) {
      if (form.has_alpha) strip.scale(form.alpha);
      strip.negate();
    }
    add_earlier_strips(team, task, strip, storage);

    if (form.is_solve) {
      // Every wave passes one barrier for each strip of the tile, after that strip is solved.
      if (task.has_rows()) {
        strip.solve_triangle(team, block, buffer, form.is_unit, is_scaled);
        barrier(team);
        strip.copy_from_buffer(buffer, task.get_strip(task.first_strip));
        for (int later = task.wave + 1; later < task.strip_count; ++later) barrier(team);
      }
    } else {
      barrier(team);
      if (!is_last && thread == 0) arch::Of<Team>::release_add(task.flags + task.rank, 1);
      strip.add_triangle(team, block, buffer, form.is_unit);
      if (form.has_alpha) strip.scale(form.alpha);
      wait_for_flags(team, task, 1);
      strip.store(task.get_strip(task.first_strip));
    }

    // A flag's last increment also says that its team polls no more, so the last rank can clear it.
    if (is_last) {
      if (!form.is_solve) wait_for_flags(team, task, 2);
      if (thread < task.rank) task.flags[thread] = 0;
    } else {
      arch::Of<Team>::wait_for_stores();
      barrier(team);
      if (thread == 0) arch::Of<Team>::release_add(task.flags + task.rank, 1);
    }
  }

  /// The loads of a depend on no flag, so they start before the wait for one.
  template <class Team>
  INLAY_FUNCTION void add_earlier_strips(const Team& team, const Task& task, Strip& strip,
                                         Storage* storage) const {
    const int read_end = task.has_rows() ? task.first_strip + task.wave : 0;
    typename Strip::FactorReader reader(form.a, (task.first_strip + task.wave) * Strip::rows,
                                        task.lane);
    typename Strip::Factors factors[Depth] = {};
    // A wait for one load is a wait for all later ones too, so a group is reloaded as a whole.
    const auto read_group = [&](int first) {
      INLAY_UNROLL
      for (int d = 0; d < Depth; ++d) {
        if (first + d < read_end) reader.read_next(factors[d]);
      }
    };
    read_group(0);

    INLAY_NO_UNROLL
    for (int first = 0, tile = 0, ready = 0; first <= task.first_strip;
         first += wave_count, ++tile) {
      const bool is_own = first == task.first_strip, is_being_solved = is_own && form.is_solve;
      if constexpr (Cols < Strip::rows)
        prefetch_factors(task, first + Depth, detail::min(first + Depth + wave_count, read_end));
      if (is_being_solved || tile < ready || !form.is_solve) {
        if (first > 0) barrier(team);  // the buffers are free
      } else {
        ready = wait_for_results(team, task, tile);
      }
      if (!is_being_solved) {
        strip.copy_to_buffer(task.get_strip(first), storage[task.wave].buffer);
        barrier(team);
      }
      const int count = is_own ? detail::min(task.wave, task.strip_count) : wave_count;
      INLAY_NO_UNROLL
      for (int group = 0; group < count; group += Depth) {
        INLAY_UNROLL
        for (int d = 0; d < Depth; ++d) {
          if (group + d >= count) continue;
          if (is_being_solved) barrier(team);
          strip.add_product(team, factors[d], form.a.conjugate, storage[group + d].buffer);
        }
        read_group(first + group + Depth);
      }
    }
  }

  /// With few columns, no other team has brought these blocks of a into L2.
  INLAY_FUNCTION void prefetch_factors(const Task& task, int first, int end) const {
    const int across = task.lane % Strip::rows,
              along = task.lane < Strip::rows ? 0 : Strip::rows - 1;
    const int row =
        (task.first_strip + task.wave) * Strip::rows + (form.is_a_row_major ? across : along);
    if (row >= form.a.rows) return;
    INLAY_NO_UNROLL
    for (int strip = first; strip < end; ++strip) {
      arch::prefetch(&form.a(row, strip * Strip::rows + (form.is_a_row_major ? along : across)));
    }
  }

  /// A barrier that waits for rank `next`, and returns the number of complete ranks. A complete
  /// rank implies all lower ones.
  template <class Team>
  INLAY_FUNCTION static int wait_for_results(const Team& team, const Task& task, int next) {
    const int thread = thread_index(team);
    const bool is_complete =
        thread <= next || (thread < task.rank && arch::has_reached(team, task.flags + thread, 1));
    if (thread == team.team_size() - 1) arch::wait_until_reached(team, task.flags + next, 1);
    return barrier_count(team, is_complete);
  }

  /// A barrier that waits until the flags of all lower ranks have reached `value`.
  template <class Team>
  INLAY_FUNCTION static void wait_for_flags(const Team& team, const Task& task, unsigned value) {
    const int thread = thread_index(team);
    if (thread < task.rank) arch::wait_until_reached(team, task.flags + thread, value);
    barrier(team);
  }
};

}  // namespace inlay::triangular
