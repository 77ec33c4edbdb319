#pragma once

#include <cstddef>

#include "inlay/plan.hpp"
#include "inlay/problem.hpp"
#include "routines/gemm/host/kernel_choice.hpp"
#include "runtime/host_threads.hpp"

namespace inlay::host {

/// The cache blocking, register blocking and packing of the host GEMM, in BLIS's terms. KC is
/// `plan.tile_k`, and NC is `plan.tile_n`.
///
/// The summation order depends on the microkernel kind, `transposed`, KC, `plan.parts`, MR and NR.
/// None of those depends on the thread count.
struct Blocking {
  bool transposed = false;  ///< Whether the other members describe C^T = B^T A^T
  bool dot = false;         ///< Dot-product microkernel, rather than outer-product
  bool stores_c = false;    ///< Whether microkernels store directly to C
  bool packs_a = false, packs_b = false;
  bool packs_b_k_major =
      false;                ///< Whether packed B is K-major, rather than in panels of NR columns
  bool short_rows = false;  ///< Whether full register blocks use KernelSet::short_rows
  bool prefetches = false;
  bool streams_a = false, streams_b = false;  ///< Whether to prefetch it from beyond L2

  bool is_tall = false;         ///< Whether the blocks and prefetches are those of tall.hpp
  bool reuses_a_panel = false;  ///< If `is_tall`: whether the inner loop is over B's panels

  Index mr = 0, nr = 0;  ///< The register block
  Index mc = 0;          ///< Rows of the block of A that is reused from cache
  Plan plan;             ///< A task is one tile of C and one split-K part
  Workers workers;

  // The layout of a thread's scratch, in bytes: packed A, packed B, the partial sums of a tile, and
  // those of a segment.
  Index a_panel = 0, b_panel = 0;
  Index b_offset = 0, sums_offset = 0, segment_offset = 0;
  Index sums_stride = 0, sums_bytes = 0;

  std::size_t partials_bytes = 0;  ///< The partial sums of all split-K parts

  /// Whether this is a tall A B. Each thread then takes its tiles from last to first: a solver has
  /// just read A in ascending order, so its last rows are the most likely to be in cache.
  bool has_tall_tiles() const { return is_tall && !dot; }

  /// Two-level summation bounds the rounding error for a large k: KC blocks are summed within
  /// segments of this depth, and then the segments are summed.
  Index get_segment_depth() const { return 256 * plan.tile_k; }
};

/// The plan stays within the workspace cap. With a `split` setting, it may split more tiles than a
/// Workspace has counters, and then it cannot run.
Blocking choose_blocking(const Call& call, const KernelSet& kernels, const KernelChoice& choice);

}  // namespace inlay::host
