#pragma once

// Distributes the prefetches for the next cache block evenly over the register blocks of this one,
// which overlaps memory traffic with arithmetic.

#include "routines/gemm/host/blocking.hpp"

namespace inlay::host {

/// How far down its columns C is prefetched if k is small, in bytes.
inline constexpr Index short_k_c_distance = Index{16} * cache_line;

/// A block as the microkernels read it, in place or packed.
struct Panels {
  Operand first;
  Index stride;
};

struct Block {
  Panels a, b;
  Index rows, cols, depth;
  Operand source;       ///< The block of A before packing
  Index next_a_offset;  ///< From `source` to the next block, in bytes
};

/// The prefetch patterns of one operand, one per panel of B.
struct PrefetchSchedule {
  PrefetchPattern first;
  Index per_panel = 0;
  Index last_panel = INT64_MAX;  ///< Later panels repeat its addresses
};

struct BlockPrefetch {
  PrefetchSchedule a, b;
};

BlockPrefetch plan_prefetch(const KernelSet& kernels, const Blocking& blocking, const Block& block);

}  // namespace inlay::host
