#pragma once

// What the Cholesky and LU panel kernels share: a padded copy of the panel, and the two operations
// on a block of its columns. The linkage rule of arch/simd.hpp applies.

#include "routines/factorization/host/kernels.hpp"
#include "routines/triangular/host/panel_transfer.hpp"
#include "routines/triangular/host/register_tile.hpp"

namespace inlay::factorization {

static_assert(block_width == triangular::tile_rows);

/// A column-major matrix in scratch, whose columns are followed by a vector of zeros, so that loops
/// need no mask. It is processed in blocks of columns. The partial block is the first, which needs
/// no update, so it starts at a negative index.
template <class Element>
class PaddedPanel {
 public:
  using Simd = typename Element::Simd;
  using Number = typename Element::Number;
  using Rotation = typename Element::Rotation;

  /// An odd number of cache lines, which avoids conflict misses along a row.
  static Index get_stride(Index row_count) {
    return ((row_count + block_width - 1 + Element::lanes) * Element::bytes + 63) / 64 * 64 | 64;
  }

  INLAY_SIMD_INLINE static Index get_first_block(Index order) {
    return order - (order + block_width - 1) / block_width * block_width;
  }

  /// Row `first_block` is aligned.
  PaddedPanel(char* scratch, Index row_count, Index first_block)
      : data_(scratch - first_block * Element::bytes),
        stride_(get_stride(row_count)),
        row_count_(row_count) {}

  INLAY_SIMD_INLINE char* at(Index i, Index j) const {
    return data_ + i * Element::bytes + j * stride_;
  }

  INLAY_SIMD_INLINE Index get_column_stride() const { return stride_; }

  INLAY_SIMD_INLINE Index count_vectors_from(Index row) const {
    return (row_count_ - row + Element::lanes - 1) / Element::lanes;
  }

  /// Copies the columns [first, end), from `row` down, from or to the same elements of x.
  template <bool Stores>
  INLAY_SIMD_INLINE void transfer(const HostMatrix& x, Index row, Index first, Index end) const {
    if (row < row_count_) {
      triangular::PanelCopier<Element, Stores>::copy(
          {x.data + row * x.row_stride + first * x.col_stride, x.col_stride, x.row_stride,
           end - first, row_count_ - row, at(row, first), stride_});
    }
    for (Index j = first; !Stores && j < end; ++j)
      Simd::store(at(row_count_, j), typename Element::Vector{});
  }

  /// In the block that starts at column `block`, from `row` down: subtracts the product of all the
  /// columns to its left and a transposed block of coefficients, whose columns are contiguous.
  [[gnu::noinline]] void update_block(Index row, Index block, const char* coefficients,
                                      Index coefficient_stride, bool conjugates) const {
    const triangular::Coefficients factor{coefficients, Element::bytes, coefficient_stride};
    const Rotation rotation(conjugates);
    Index count = count_vectors_from(row);
    for (; count >= 3 && count != 4; count -= 3, row += 3 * Element::lanes)
      update_tile<3>(row, block, factor, rotation);
    for (; count >= 2; count -= 2, row += 2 * Element::lanes)
      update_tile<2>(row, block, factor, rotation);
    if (count == 1) update_tile<1>(row, block, factor, rotation);
  }

  /// In the same block, from `row` down: X = X inverse(T)^T, or X inverse(T)^H if `IsCholesky`, for
  /// a lower triangular T with contiguous columns. The diagonal of T is 1 for LU; for Cholesky it
  /// is real, and is given by its `reciprocals`.
  template <bool IsCholesky>
  INLAY_SIMD_INLINE void solve_block(Index row, Index block, const char* triangle,
                                     Index triangle_stride,
                                     const typename Element::Real* reciprocals) const {
    const Rotation rotation(IsCholesky);
    const Index stride = stride_;
    char* x = at(row, block);
    INLAY_SIMD_NO_UNROLL
    for (Index count = count_vectors_from(row); count > 0; --count, x += Simd::bytes) {
      triangular::RegisterTile<Element, 1> tile{};
      INLAY_SIMD_UNROLL
      for (int j = 0; j < block_width; ++j) {
        if (block + j >= 0) tile.load_row(tile.rows[j], x + j * stride);
      }
      INLAY_SIMD_UNROLL
      for (int j = 0; j < block_width; ++j) {
        if (block + j < 0) continue;
        if constexpr (IsCholesky) tile.rows[j][0] *= reciprocals[j];
        tile.template add_outer_product<true>(j + 1, triangle + j * triangle_stride, Element::bytes,
                                              tile.rows[j], rotation);
        tile.store_row(tile.rows[j], x + j * stride);
      }
    }
  }

 private:
  template <int Vectors>
  INLAY_SIMD_INLINE void update_tile(Index row, Index block, triangular::Coefficients factor,
                                     const Rotation& rotation) const {
    using Tile = triangular::RegisterTile<Element, Vectors>;
    const Index stride = stride_;
    char* const target = at(row, block);
    Tile tile;
    tile.multiply(factor, at(row, 0), stride, block, rotation);
    INLAY_SIMD_UNROLL
    for (int j = 0; j < block_width; ++j) {
      typename Tile::Row x;
      Tile::load_row(x, target + j * stride);
      tile.subtract_from(j, x);
      Tile::store_row(tile.rows[j], target + j * stride);
    }
  }

  char* const data_;
  const Index stride_;
  const Index row_count_;
};

}  // namespace inlay::factorization
