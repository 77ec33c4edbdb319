#pragma once

#include <concepts>

#include "inlay/collective/gemm/tile.hpp"
#include "inlay/collective/gemm/triangle_order.hpp"
#include "inlay/signals/order.hpp"

namespace inlay::kernels {

/// What one team computes. The defaults describe a single product without split-K.
struct Assignment : TileRange {
  int split_index = 0;
  int split_count = 1;
  int first_slot = 0;    ///< Of the tile's `split_count` workspace slots for partial sums
  int launch_index = 0;  ///< Of the tile within its batch item; it selects the signal
  int batch_index = 0;
};

/// What a kernel requires of a tile scheduler: the league size to launch, and each team's work.
template <class S, class Team>
concept TileSchedulerLike = requires(const S& scheduler, const Team& team) {
  { scheduler.get_team_count() } -> std::convertible_to<int>;
  { scheduler.get_team_assignment(team) } -> std::same_as<Assignment>;
};

/// Schedules all tiles of a rectangular C in a TileOrder (the threadblock swizzle), one batch item
/// after another, or those of one triangle of a square C in a TriangleOrder.
///
/// The last tiles, which would leave compute units idle (wave quantization), use split-K. They are
/// ordered by split index first, so that concurrent teams also share their range of k.
///
/// A cluster is scheduled as one tall tile, so some of its teams may lie past the last row of C.
class TileScheduler {
 public:
  struct Arguments {
    TileOrder order;  ///< Of one batch item, with a cluster as one tile
    Index k = 0;
    Index tile_k = 1;
    bool is_transposed = false;  ///< Whether `order` describes the transpose of C
    int batch_count = 1;
    int split_tile_count = 0;
    int split_count = 1;  ///< Teams per split tile
    int cluster_size = 1;
    int chiplet_count = 1;
    int teams_per_chiplet = 1;  ///< That are resident together

    /// Whether to schedule only the lower triangle of `order`, which with `is_transposed` is the
    /// upper triangle of C.
    bool is_triangular = false;
    TriangleOrder::Aspect aspect{};  ///< Of the tiles of `order`, if it is triangular
  };

  INLAY_FUNCTION explicit TileScheduler(const Arguments& arguments)
      : order_(arguments.order),
        is_transposed_(arguments.is_transposed),
        is_triangular_(arguments.is_triangular),
        aspect_(arguments.aspect),
        batch_count_(arguments.batch_count),
        split_tile_count_(arguments.split_tile_count),
        split_count_(arguments.split_count),
        cluster_size_(arguments.cluster_size),
        chiplet_count_(static_cast<short>(arguments.chiplet_count)),
        teams_per_chiplet_(static_cast<short>(arguments.teams_per_chiplet)),
        tiles_per_item_(is_triangular_ ? TriangleOrder(order_, aspect_).size() : order_.size()),
        k_(arguments.k),
        split_depth_(detail::round_up(detail::ceil_div(k_, split_count_), arguments.tile_k)) {}

  INLAY_FUNCTION int get_team_count() const {
    return (get_unsplit_tile_count() + split_tile_count_ * split_count_) * cluster_size_;
  }

  template <class Team>
  INLAY_FUNCTION Assignment get_team_assignment(const Team& team) const {
    // Only CDNA, whose waves have 64 lanes, has an L2 per chiplet.
    return get_assignment(wave_size<Team> == 64 ? remap_for_chiplets(team.league_rank())
                                                : team.league_rank());
  }

  /// Assignment `index` of get_team_count(), for persistent kernels and host threads.
  INLAY_FUNCTION Assignment get_assignment(int index) const {
    Assignment work{{0, 0, 0, k_}};
    int tile = cluster_size_ == 1 ? index : index / cluster_size_;
    const int rank = index - tile * cluster_size_;
    if (tile >= get_unsplit_tile_count()) {
      work.split_index = (tile - get_unsplit_tile_count()) / split_tile_count_;
      tile -= work.split_index * split_tile_count_;
      work.split_count = split_count_;
      work.first_slot = ((tile - get_unsplit_tile_count()) * cluster_size_ + rank) * split_count_;
      work.first_k = detail::min(work.split_index * split_depth_, k_);
      work.depth = detail::min(split_depth_, k_ - work.first_k);
    }
    if (batch_count_ > 1) {
      work.batch_index = tile / tiles_per_item_;
      tile -= work.batch_index * tiles_per_item_;
    }
    const TileIndex position =
        is_triangular_ ? TriangleOrder(order_, aspect_).tile(tile) : order_.tile(tile);
    work.launch_index = tile;
    work.tile_row = (is_transposed_ ? position.j : position.i) * cluster_size_ + rank;
    work.tile_col = is_transposed_ ? position.i : position.j;
    return work;
  }

  /// The hardware dispatches teams to chiplets (XCDs) round-robin. This permutes each round of
  /// co-resident teams so that a chiplet gets consecutive indices, which share operands in its L2.
  INLAY_FUNCTION int remap_for_chiplets(int league_rank) const {
    if (chiplet_count_ == 1) return league_rank;
    const int index = league_rank % (chiplet_count_ * teams_per_chiplet_);
    const int first = league_rank - index;
    const int round_size =
        detail::min(chiplet_count_ * teams_per_chiplet_, get_team_count() - first);
    const int chiplet = index % chiplet_count_;
    return first + chiplet * (round_size / chiplet_count_) +
           detail::min(chiplet, round_size % chiplet_count_) + index / chiplet_count_;
  }

 private:
  INLAY_FUNCTION int get_unsplit_tile_count() const {
    return batch_count_ * tiles_per_item_ - split_tile_count_;
  }

  TileOrder order_;
  bool is_transposed_;
  bool is_triangular_;
  TriangleOrder::Aspect aspect_;
  int batch_count_;
  int split_tile_count_;
  int split_count_;
  int cluster_size_;
  short chiplet_count_;
  short teams_per_chiplet_;
  int tiles_per_item_;
  Index k_;
  Index split_depth_;
};

}  // namespace inlay::kernels
