#pragma once

#include "routines/qr/gpu/executor.hpp"

namespace inlay::qr {

/// The small steps of gegqr on one panel, in one team: see `Kernels::generate_top`.
///
/// It applies the reflectors from the last to the first. Before reflector l, the rows of one matrix
/// up to l hold those of T V1^H so far, and the others those of Q. That matrix stays in registers,
/// cyclically over a 16 x 16 grid of threads, so a step is one barrier and one outer product.
template <class T>
struct GenerateKernel {
  static constexpr int side = 16;
  static constexpr int max_width = max_panel_width<T>;
  static constexpr int block_count = max_width / side;

  struct Scratch {
    /// By columns: V1, and later also diag(tau) times the Gram matrix above the diagonal.
    T columns[max_width][max_width + 1];
    T pivot_rows[2][max_width];
  };

  Strided<T> top, tau;
  T* square;
  bool has_gram;

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    auto& scratch = *reinterpret_cast<Scratch*>(allocate_scratch(team, sizeof(Scratch)));
    const int order = static_cast<int>(top.cols);
    const Grid grid{thread_index(team) % side, thread_index(team) / side, order};
    T values[block_count][block_count] = {}, gram[block_count][block_count] = {};
    T coefficients[block_count] = {};
    grid.for_each([&](int x, int y, int i, int j) {
      if (y == 0 && i < order) coefficients[x] = tau(i, 0);
      if (x >= y && i > j && i < order) values[x][y] = top(i, j);
      if (x <= y && i < j && j < order && has_gram) gram[x][y] = square[i + j * order];
    });
    grid.for_each(
        [&](int x, int y, int i, int j) { scratch.columns[j][i] = i == j ? T(1) : values[x][y]; });
    barrier(team);

    add_top_gram<0>(grid, scratch, gram);
    grid.for_each([&](int x, int y, int i, int j) {
      values[x][y] = x <= y ? coefficients[x] * get_conjugate(scratch.columns[i][j]) : T();
    });
    barrier(team);
    grid.for_each([&](int x, int y, int i, int j) {
      if (x <= y && i < j) scratch.columns[j][i] = coefficients[x] * gram[x][y];
    });

    reflect_from<block_count - 1>(team, grid, scratch, values);
    grid.for_each([&](int x, int y, int i, int j) {
      if (i < order && j < order) top(i, j) = values[x][y];
    });
  }

 private:
  using Blocks = T[block_count][block_count];

  struct Grid {
    int row, col, order;

    /// Calls `function(x, y, i, j)` for this thread's element (i, j) of each block (x, y) in use.
    template <class Function>
    INLAY_FUNCTION void for_each(const Function& function) const {
      INLAY_UNROLL
      for (int y = 0; y < block_count; ++y) {
        INLAY_UNROLL
        for (int x = 0; x < block_count; ++x) {
          if (detail::max(x, y) * side < order) function(x, y, x * side + row, y * side + col);
        }
      }
    }
  };

  /// The rows of V1 in one block are zero in the columns of later blocks.
  template <int Block>
  INLAY_FUNCTION static void add_top_gram(const Grid& grid, const Scratch& scratch, Blocks& gram) {
    if (Block * side >= grid.order) return;
    INLAY_NO_UNROLL
    for (int first = Block * side; first < detail::min((Block + 1) * side, grid.order);
         first += 4) {
      INLAY_UNROLL
      for (int l = first; l < first + 4; ++l) {
        INLAY_UNROLL
        for (int y = 0; y <= Block; ++y) {
          INLAY_UNROLL
          for (int x = 0; x <= y; ++x) {
            multiply_add(gram[x][y], get_conjugate(scratch.columns[x * side + grid.row][l]),
                         scratch.columns[y * side + grid.col][l]);
          }
        }
      }
    }
    if constexpr (Block + 1 < block_count) add_top_gram<Block + 1>(grid, scratch, gram);
  }

  template <int Block, class Team>
  INLAY_FUNCTION void reflect_from(const Team& team, const Grid& grid, Scratch& scratch,
                                   Blocks& values) const {
    INLAY_NO_UNROLL
    for (int pivot = detail::min(+side, grid.order - Block * side) - 1; pivot >= 0; --pivot) {
      const int l = Block * side + pivot;
      T* const pivot_row = scratch.pivot_rows[pivot % 2];
      if (grid.row == pivot) {
        INLAY_UNROLL
        for (int y = Block; y < block_count; ++y) {
          const int j = y * side + grid.col;
          pivot_row[j] = -values[Block][y];
          if (j >= l && j < grid.order) square[l + j * grid.order] = values[Block][y];
          values[Block][y] = T(j == l ? 1 : 0);
        }
      }
      barrier(team);
      // Blocks beyond the order are never stored.
      INLAY_UNROLL
      for (int y = Block; y < block_count; ++y) {
        INLAY_UNROLL
        for (int x = 0; x < block_count; ++x) {
          multiply_add(values[x][y], scratch.columns[l][x * side + grid.row],
                       pivot_row[y * side + grid.col]);
        }
      }
    }
    if constexpr (Block > 0) reflect_from<Block - 1>(team, grid, scratch, values);
  }
};

}  // namespace inlay::qr
