#pragma once

#include "inlay/team/barrier.hpp"
#include "inlay/team/index.hpp"
#include "inlay/team/shared_array.hpp"
#include "routines/factorization/recursion.hpp"

namespace inlay::kernels {

/// Applies a sequence of row swaps to the columns of one team. A group of `threads` swaps is first
/// composed into a permutation, so that all its rows move at once.
template <class T>
struct RowSwapKernel {
  static constexpr int threads = 256;
  static constexpr int batch_width = sizeof(T) > 8 ? 4 : 8;
  using Swaps = SharedArray<int, threads, 2>;

  Strided<T> x;
  Strided<const int> pivots;
  int first, count;
  bool is_reversed;
  Index cols_per_team;
  int* info;

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    const Swaps swaps(team, ScratchIsSized());
    const int thread = thread_index(team);
    if (info != nullptr && global_thread_index(team) == 0) *info = 0;
    const Strided<T> columns =
        x.block(0, team.league_rank() * cols_per_team, x.rows, cols_per_team);
    for (int done = 0; done < count; done += threads) {
      const int size = detail::min(+threads, count - done);
      int targets[2] = {};
      if (thread < size) {
        const int row = is_reversed ? first + count - 1 - done - thread : first + done + thread;
        const int pivot = pivots(row, 0);
        swaps(thread, 0) = targets[0] = row;
        swaps(thread, 1) = targets[1] = pivot >= 1 && pivot <= x.rows ? pivot - 1 : row;
      }
      barrier(team);

      // Undoing the swaps leads from a row to its source. Threads with one target agree on it.
      int sources[2] = {targets[0], targets[1]};
      for (int k = thread < size ? size - 1 : -1; k >= 0; --k) {
        const int row = swaps(k, 0), other = swaps(k, 1);
        INLAY_UNROLL
        for (int& source : sources) source = source == row ? other : source == other ? row : source;
      }
      move_rows(team, columns, sources, targets);
      barrier(team);
    }
  }

 private:
  template <class Team>
  INLAY_FUNCTION static void move_rows(const Team& team, const Strided<T>& columns,
                                       const int (&sources)[2], const int (&targets)[2]) {
    for (Index col = 0; col < columns.cols; col += batch_width) {
      T values[2 * batch_width] = {};
      const auto moves = [&](int e) {
        return sources[e % 2] != targets[e % 2] && col + e / 2 < columns.cols;
      };
      INLAY_UNROLL
      for (int e = 0; e < 2 * batch_width; ++e) {
        if (moves(e)) values[e] = columns(sources[e % 2], col + e / 2);
      }
      barrier(team);
      INLAY_UNROLL
      for (int e = 0; e < 2 * batch_width; ++e) {
        if (moves(e)) columns(targets[e % 2], col + e / 2) = values[e];
      }
    }
  }
};

template <class Launcher, class T>
void launch_row_swaps(const Context& context, const factorization::RowSwaps& swaps, const Matrix& x,
                      int* info) {
  using Kernel = RowSwapKernel<T>;
  const Index cols_per_team =
      detail::round_up(detail::ceil_div(x.cols, 2 * context.device->compute_units),
                       x.row_major() ? Kernel::batch_width : 1);
  Launcher::template launch<Kernel::threads, 2, 1>(
      "inlay::laswp", context.space, static_cast<int>(detail::ceil_div(x.cols, cols_per_team)),
      scratch_size<typename Kernel::Swaps>(),
      Kernel{x.as<T>(), swaps.pivots.as<const int>(), static_cast<int>(swaps.first),
             static_cast<int>(swaps.count), swaps.is_reversed, cols_per_team, info});
}

}  // namespace inlay::kernels
