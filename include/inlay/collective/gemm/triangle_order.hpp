#pragma once

#include <cstdint>

#include "inlay/signals/order.hpp"

namespace inlay::kernels {

/// The launch order of the tiles that intersect the lower triangle of a square matrix.
///
/// One side of a tile is a power of two times the other. As in a TileOrder, the rows of tiles form
/// bands. A band starts with the columns that all its rows have, in column-major order, and ends
/// with the tiles along the diagonal.
class TriangleOrder {
 public:
  /// The binary logarithms of a tile's width over its height, and of the reverse, or 0 if negative.
  struct Aspect {
    std::uint8_t wide_bits = 0, tall_bits = 0;

    INLAY_FUNCTION static Aspect of(Index tile_height, Index tile_width) {
      Aspect aspect;
      while (tile_height << aspect.wide_bits < tile_width) ++aspect.wide_bits;
      while (tile_width << aspect.tall_bits < tile_height) ++aspect.tall_bits;
      return aspect;
    }
  };

  /// `grid` covers the whole matrix. Its blocks are ignored.
  INLAY_FUNCTION TriangleOrder(const TileOrder& grid, Aspect aspect)
      : row_count_(grid.tiles_m), column_count_(grid.tiles_n), band_(grid.band), aspect_(aspect) {}

  INLAY_FUNCTION int size() const {
    return count_tiles_above(row_count_ - 1) + count_tiles_in_row(row_count_ - 1);
  }

  INLAY_FUNCTION TileIndex tile(int launch_index) const {
    int row = find_band(launch_index) * band_;
    int index = launch_index - count_tiles_above(row);
    const int height = detail::min(band_, row_count_ - row);
    const int width = count_tiles_in_row(row);
    if (index < height * width) return {row + index % height, index / height};
    index -= height * width;
    INLAY_NO_UNROLL
    while (width + index >= count_tiles_in_row(row)) index -= count_tiles_in_row(row++) - width;
    return {row, width + index};
  }

 private:
  INLAY_FUNCTION int count_tiles_in_row(int row) const {
    return detail::min(column_count_, ((row >> aspect_.wide_bits) + 1) << aspect_.tall_bits);
  }

  /// Only the last row can be cut short by the edge of the matrix.
  INLAY_FUNCTION int count_tiles_above(int row) const {
    const unsigned squares = row >> aspect_.wide_bits;
    const unsigned rows_in_square = row - (squares << aspect_.wide_bits);
    return static_cast<int>(
        ((squares * (squares + 1) / 2 << aspect_.wide_bits) + rows_in_square * (squares + 1))
        << aspect_.tall_bits);
  }

  /// A binary search.
  INLAY_FUNCTION int find_band(int launch_index) const {
    int first = 0;
    int last = (row_count_ - 1) / band_;
    INLAY_NO_UNROLL
    while (first < last) {
      const int middle = (first + last + 1) / 2;
      const bool is_past = count_tiles_above(middle * band_) > launch_index;
      first = is_past ? first : middle;
      last = is_past ? middle - 1 : last;
    }
    return first;
  }

  int row_count_, column_count_, band_;
  Aspect aspect_;
};

}  // namespace inlay::kernels
