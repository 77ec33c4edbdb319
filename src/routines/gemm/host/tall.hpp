#pragma once

// The blocking and prefetching of a tall product: A B or A^T B, where A is far larger than the
// cache, B has a few panels, and the long extent of A is contiguous.
//
// The memory time and the arithmetic time are then similar, and must overlap. A block of A consists
// of a few long contiguous runs, and the next block is prefetched run by run, at a constant rate.
// That order has the DRAM and TLB locality of a sequential read, and trains the hardware
// prefetcher.

#include "routines/gemm/host/tile.hpp"

namespace inlay::host {

bool is_tall_product(const Shape& shape, const KernelSet& kernels, bool dot);

/// Chooses the register block, the cache blocks and the packing.
void choose_tall_blocks(const Shape& shape, const KernelSet& kernels, Blocking& blocking);

/// For the outer-product kernel: a tile is one block of rows, so its partial sums stay in cache.
void choose_tall_tiles(const Shape& shape, Blocking& blocking);

/// `count` contiguous ranges of `bytes` each, `pitch` bytes apart.
struct Runs {
  const char* data;
  Index count, bytes, pitch;
};

/// Distributes the prefetches of some runs over `tile_count` register blocks of `step_count` k
/// iterations each. It takes the runs in groups of `stream_count`, and keeps `pattern` valid for a
/// strip whose first index is 0.
class RunPrefetcher {
 public:
  RunPrefetcher(PrefetchPattern& pattern, const Runs& runs, Index stream_count, Index tile_count,
                Index step_count);

  Index get_group_tile_count() const { return group_tile_count_; }

  void advance(Index tile_count) {
    pattern_.address += tile_count * pattern_.per_tile;
    group_tile_count_ -= tile_count;
    if (group_tile_count_ == 0 && group_count_ > 0) start_group();
  }

 private:
  void start_group();

  PrefetchPattern& pattern_;
  Runs runs_;
  Index stream_count_, step_count_;
  Index group_count_, tile_count_;  ///< Remaining after the current group
  Index tiles_per_group_ = 0;
  Index group_tile_count_ = 0;  ///< Remaining in the current group
  Index next_run_ = 0;
};

/// A block of a tile, with the depth of the MicrokernelParams.
struct TallBlock {
  const Operand &a, &b;  ///< At the tile's first element, as is `c`
  const char* c;
  const Tile& tile;
  Index row, first_k, rows;  ///< Relative to the tile
};

/// Sets the prefetch parameters for one block: they cover the next block of A, and a proportional
/// share of the other tall operand, which is B or C.
class TallPrefetcher {
 public:
  TallPrefetcher(const KernelSet& kernels, const Blocking& blocking, const TallBlock& block,
                 MicrokernelParams& params);

  /// The number of register blocks for which the parameters hold.
  Index get_max_strip_length() const {
    return detail::min(a_.get_group_tile_count(), other_.get_group_tile_count());
  }

  void advance(Index tile_count) {
    a_.advance(tile_count);
    other_.advance(tile_count);
  }

 private:
  Index tile_count_, step_count_;
  RunPrefetcher a_, other_;
};

}  // namespace inlay::host
