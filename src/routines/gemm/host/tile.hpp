#pragma once

#include "inlay/problem.hpp"
#include "routines/gemm/host/blocking.hpp"

namespace inlay::host {

struct RowRange {
  Index first, end;
};

/// A block of C and a range of k.
struct Tile {
  Index row, col, first_k;
  Index rows, cols, depth;
  Index item;
  Part part;  ///< Part::lower or Part::upper if it is a square on the diagonal of a triangle

  RowRange get_stored_rows(Index column) const {
    return {part == Part::lower ? column : 0, part == Part::upper ? column + 1 : rows};
  }
};

/// Computes a tile. Stores it to C if `blocking.stores_c`, and otherwise unscaled to `sums`.
void multiply_tile(const Problem& problem, const KernelSet& kernels, const Blocking& blocking,
                   const Tile& tile, char* scratch, char* sums);

}  // namespace inlay::host
