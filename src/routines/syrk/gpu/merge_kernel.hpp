#pragma once

#include "inlay/collective/gemm/triangle_order.hpp"
#include "inlay/team/index.hpp"
#include "inlay/team/shared_array.hpp"
#include "routines/syrk/merge.hpp"

namespace inlay::kernels {

/// Each team merges one square, and transposes it in scratch so that all accesses are coalesced.
template <class T>
class MergeKernel {
  static constexpr int side = 32;

 public:
  static constexpr int threads = 256;

  /// The padding avoids bank conflicts.
  using Square = SharedArray<T, side, side + 1>;

  explicit MergeKernel(const Merge& merge)
      : element_(merge),
        part_(merge.part),
        row_count_(static_cast<int>(detail::ceil_div(merge.sums.rows, side))),
        column_count_(static_cast<int>(detail::ceil_div(merge.sums.cols, side))) {}

  int get_team_count() const {
    return part_ == Part::full ? row_count_ * column_count_ : get_triangle().size();
  }

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    constexpr int step = threads / side, count = side / step;
    const Square square(team, ScratchIsSized());
    const TileIndex tile = get_tile(team.league_rank());
    const Index row = Index{tile.i} * side, col = Index{tile.j} * side;
    const int inner = thread_index(team) % side, outer = thread_index(team) / side;

    // All loads come first, because the compiler cannot hoist them above the stores.
    T sums[count] = {};
    INLAY_UNROLL
    for (int u = 0; u < count; ++u) {
      const Index i = row + inner, j = col + outer + u * step;
      if (element_.has_element(i, j)) sums[u] = element_.load_sum(i, j);
    }
    INLAY_UNROLL
    for (int u = 0; u < count; ++u) {
      const Index i = row + inner, j = col + outer + u * step;
      square(outer + u * step, inner) = sums[u];
      if (element_.has_element(i, j)) element_.store_direct(i, j, sums[u]);
    }
    team.team_barrier();
    INLAY_UNROLL
    for (int u = 0; u < count; ++u) {
      const Index i = row + outer + u * step, j = col + inner;
      if (element_.has_element(i, j))
        element_.store_mirrored(i, j, square(inner, outer + u * step));
    }
  }

 private:
  INLAY_FUNCTION TriangleOrder get_triangle() const {
    return {{row_count_, row_count_, row_count_, row_count_, 16}, {}};
  }

  INLAY_FUNCTION TileIndex get_tile(int index) const {
    if (part_ == Part::full) return {index % row_count_, index / row_count_};
    const TileIndex tile = get_triangle().tile(index);
    return part_ == Part::lower ? tile : TileIndex{tile.j, tile.i};
  }

  MergeElement<T> element_;
  Part part_;
  int row_count_, column_count_;  ///< Of squares
};

}  // namespace inlay::kernels
