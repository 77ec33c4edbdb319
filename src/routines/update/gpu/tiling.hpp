#pragma once

#include "inlay/detail/fast_divmod.hpp"
#include "routines/update/loop.hpp"

namespace inlay::elementwise {

inline constexpr int team_size = 256;

/// Assigns the elements of a Loop to threads. Consecutive threads have consecutive rows. The
/// elements of one thread are `step` apart on the step axis, and have one index on the fixed axis,
/// so an input that varies only along that is loaded once.
///
/// - Down the columns, a team covers part of one column, and `step` is the team size.
/// - Along the rows, the threads of several teams cover `step` whole columns. In a dense matrix
/// they
///   are contiguous, however short a column is.
///
/// A slab is the elements that the threads reach in all their steps, at every fixed index.
struct Tiling {
  /// A wave that writes part of a sector costs up to a fifth of the bandwidth, so the threads of a
  /// long column start at the aligned address before it. All are in elements, and modulo mask + 1.
  struct Alignment {
    unsigned mask, first_offset, col_stride;

    INLAY_FUNCTION int get_offset(int column) const {
      return static_cast<int>((first_offset + column * col_stride) & mask);
    }
  };

  bool steps_down_columns;
  bool is_slab_index_fastest;  ///< In the order of the teams
  int step;
  int team_count;
  detail::FastDivmod64 fastest_extent;
  detail::FastDivmod64 threads_per_column;  ///< Only along the rows, if step > 1
  Alignment alignment;
  int fixed_extent, step_extent;

  /// A thread has no elements if `fixed` is outside [0, fixed_extent). `first` may be negative, by
  /// less than one step.
  struct Start {
    int fixed, first;
  };

  INLAY_FUNCTION Start get_start(int team, int thread, int step_count) const {
    const int fastest = fastest_extent.divmod(team);
    const int slab_start = (is_slab_index_fastest ? fastest : team) * (step * step_count);
    const int team_in_slab = is_slab_index_fastest ? team : fastest;
    if (steps_down_columns) {
      return {team_in_slab, slab_start + (thread - alignment.get_offset(team_in_slab))};
    }
    if (step == 1) {
      return {team_in_slab * team_size + (thread - alignment.get_offset(0)), slab_start};
    }
    int column = team_in_slab * team_size + thread;
    const int position = threads_per_column.divmod(column);
    return {column < step ? position - alignment.get_offset(column) : -1, slab_start + column};
  }
};

/// For `step_count` elements in each thread. `loop` must be within its LaunchExtents.
Tiling make_tiling(const Loop& loop, Index element_bytes, int step_count);

/// The largest block of a Loop that one launch takes. The kernel has 32-bit indices and strides,
/// which reduces the instructions that locate a thread's elements.
struct LaunchExtents {
  Index rows, cols;
};

LaunchExtents get_launch_extents(const Loop& loop);

/// Has a bit for each input that is the same in all the steps of a thread.
unsigned get_invariant_mask(const Loop& loop, const Tiling& tiling);

}  // namespace inlay::elementwise
