#pragma once

// trsm and trmm with one column of b in each lane. A group of columns stays in L1, and each
// register tile is a product with the rows above it, followed by a small triangle in registers. The
// linkage rule of arch/simd.hpp applies.

#include "routines/triangular/host/kernels.hpp"
#include "routines/triangular/host/panel_transfer.hpp"
#include "routines/triangular/host/register_tile.hpp"
#include "routines/triangular/host/tall_kernel.hpp"

namespace inlay::triangular {

template <class Element>
class PanelKernel {
 public:
  static constexpr int rows = tile_rows;
  static constexpr int max_vectors = max_tile_vectors;
  static constexpr int panel_columns = max_vectors * Element::lanes;

  static void run(const LowerBlock& block, const PanelScratch& layout, char* scratch) {
    PanelKernel kernel(block, layout, scratch);
    const Index group_columns = layout.group_columns;
    for (Index first = 0; first < block.column_count;) {
      Index count = block.column_count - first;
      const bool needs_buffer = kernel.broadcast_ == nullptr || !kernel.can_skip_transfer_;
      if (needs_buffer && count > group_columns) count = group_columns;
      // See `run_range`: a group of one panel must not leave a single vector.
      if (count == panel_columns && block.column_count - first == 4 * Element::lanes)
        count = 2 * Element::lanes;
      if (kernel.can_skip_transfer_ && count > Element::lanes) count -= count % Element::lanes;
      kernel.run_group(block.b + first * block.b_col_stride, count);
      first += count;
    }
  }

 private:
  using Real = typename Element::Real;
  using Number = typename Element::Number;
  using Reciprocal = typename Element::Reciprocal;
  static constexpr Index element_bytes = Element::bytes;
  static constexpr Index panel_bytes = max_vectors * Element::vector_bytes;
  static constexpr Index tall_prefetch_bytes = 1024;

  PanelKernel(const LowerBlock& block, const PanelScratch& layout, char* scratch)
      : block_(block),
        reciprocals_(reinterpret_cast<Reciprocal*>(scratch)),
        buffer_(scratch + layout.buffer_offset),
        buffer_stride_(layout.group_columns * element_bytes),
        packed_(layout.packed_offset > 0 ? scratch + layout.packed_offset : nullptr),
        tile_count_((block.order + rows - 1) / rows),
        first_row_(block.order - tile_count_ * rows),
        can_skip_transfer_(block.b_col_stride == element_bytes),
        applies_alpha_(block.alpha[0] != 1 || block.alpha[1] != 0),
        alpha_{static_cast<Real>(block.alpha[0]), static_cast<Real>(block.alpha[1])},
        rotation_(block.conjugates_a) {
    if (packed_ != nullptr && !layout.is_packed) pack_triangle();
    for (Index i = 0; block.is_solve && !block.has_unit_diagonal && i < block.order; ++i) {
      reciprocals_[i] =
          Element::invert(Number::load(block.a + i * (block.a_row_stride + block.a_col_stride)));
      applies_scales_ |= reciprocals_[i].scale != 1;
    }
    if constexpr (!Element::is_complex) {
      const bool is_negated_product = !block.is_solve && block.alpha[0] == -1;
      if (layout.broadcast_offset == 0 || applies_scales_ ||
          (applies_alpha_ && !is_negated_product))
        return;
      broadcast_ = scratch + layout.broadcast_offset;
      TallKernel<Element>::broadcast_triangle(block, reciprocals_, broadcast_);
    }
  }

  /// The rows of a for a tile. Those of tile 0 that are negative must not be accessed.
  INLAY_SIMD_INLINE Coefficients get_tile_rows(Index tile) const {
    if (packed_ == nullptr) {
      return {block_.a + (first_row_ + tile * rows) * block_.a_row_stride, block_.a_row_stride,
              block_.a_col_stride};
    }
    return {packed_ + tile * (tile + 1) / 2 * rows * rows * element_bytes, element_bytes,
            rows * element_bytes};
  }

  /// Contiguous columns are read a few at a time, so that each cache line is loaded once.
  void pack_triangle() const {
    const bool has_contiguous_columns =
        block_.a_row_stride == element_bytes || block_.a_row_stride == -element_bytes;
    const Index strip_width = has_contiguous_columns ? 2 * rows : block_.order;
    for (Index first = 0; first < block_.order; first += strip_width) {
      for (Index tile = (first - first_row_) / rows; tile < tile_count_; ++tile)
        pack_tile(tile, first, first + strip_width);
    }
  }

  /// Packs the columns of a tile in [col, end).
  INLAY_SIMD_INLINE void pack_tile(Index tile, Index col, Index end) const {
    const Index row_stride = block_.a_row_stride, col_stride = block_.a_col_stride;
    const Index row = first_row_ + tile * rows;
    const int diagonal_gap = block_.has_unit_diagonal ? 1 : 0;
    const char* source = block_.a + row * row_stride + col * col_stride;
    char* target = const_cast<char*>(get_tile_rows(tile).data) + col * rows * element_bytes;
    const auto copy_column = [&](Index first) __attribute__((always_inline)) {
      INLAY_SIMD_UNROLL
      for (int i = 0; i < rows; ++i) {
        if (i < first) continue;
        __builtin_memcpy(target + i * element_bytes, source + i * row_stride, element_bytes);
      }
      source += col_stride;
      target += rows * element_bytes;
    };
    for (; col < row && col < end; ++col) copy_column(0);
    for (; col < row + rows && col < end; ++col) copy_column(col - row + diagonal_gap);
  }

  void run_group(char* b, Index column_count) const {
    const Index vector_count = (column_count + Element::lanes - 1) / Element::lanes;
    const bool uses_buffer = !can_skip_transfer_ || column_count % Element::lanes != 0;
    const PanelTransfer transfer{
        b,       block_.b_row_stride, block_.b_col_stride, block_.order, column_count,
        buffer_, buffer_stride_};
    ColumnRange range{uses_buffer ? buffer_ : b,
                      uses_buffer ? buffer_stride_ : block_.b_row_stride,
                      vector_count,
                      buffer_,
                      0,
                      0};
    plan_prefetch(b, column_count, range);
    if (uses_buffer) PanelCopier<Element, false>::copy(transfer);
    run_range(range);
    if (uses_buffer) PanelCopier<Element, true>::copy(transfer);
  }

  /// The work on a group prefetches a later one.
  INLAY_SIMD_INLINE void plan_prefetch(const char* b, Index column_count,
                                       ColumnRange& range) const {
    const Index row_stride = block_.b_row_stride, col_stride = block_.b_col_stride;
    const Index column_bytes = block_.order * element_bytes;
    const bool is_tall = broadcast_ != nullptr;
    range.prefetch_vector_stride = Element::lanes * col_stride;
    if (col_stride == element_bytes) {
      // Many rows that share a few cache sets would evict a later group before its use, so each
      // tile prefetches the next one instead.
      const bool has_set_conflicts = block_.order >= 128 && row_stride % 1024 == 0;
      range.prefetch_address = has_set_conflicts ? b + rows * row_stride
                               : is_tall ? b + tall_prefetch_bytes
                                         : b + column_count * element_bytes + 2 * panel_bytes;
      range.prefetch_row_stride = row_stride;
    } else if (col_stride <= column_bytes + column_bytes / 4) {
      range.prefetch_address = b + column_count * col_stride;
      if (row_stride < 0) range.prefetch_address += (block_.order - 1) * row_stride;
      range.prefetch_row_stride = is_tall ? 2 * Element::vector_bytes : panel_bytes;
    }
  }

  INLAY_SIMD_INLINE void run_range(ColumnRange range) const {
    if constexpr (!Element::is_complex) {
      if (broadcast_ != nullptr) return TallKernel<Element>::run(block_, broadcast_, range);
    }
    const bool is_in_buffer = range.data == buffer_;
    // A tile of one vector does not hide the FMA latency, so the last four are two and two.
    Index remainder = range.vector_count % max_vectors;
    if (remainder == 1 && range.vector_count > 1) remainder = 4;
    range.vector_count -= remainder;
    if (range.vector_count > 0) run_tiles<max_vectors>(range, is_in_buffer);
    range.data += range.vector_count * Element::vector_bytes;
    range.vector_count = remainder;
    if (remainder == 1) run_tiles<1>(range, is_in_buffer);
    if (remainder > 1) run_tiles<2>(range, is_in_buffer);
  }

  template <int Vectors>
  INLAY_SIMD_INLINE void run_tiles(const ColumnRange& range, bool is_in_buffer) const {
    block_.is_solve ? run_tiles<Vectors, true>(range, is_in_buffer)
                    : run_tiles<Vectors, false>(range, is_in_buffer);
  }

  /// The partial tile is the first, which has no rows above it, so no arithmetic is wasted. Rows
  /// that are in b are also copied to the buffer, which is free of cache conflicts.
  template <int Vectors, bool IsSolve>
  [[gnu::noinline]] void run_tiles(const ColumnRange range, bool is_in_buffer) const {
    using Tile = RegisterTile<Element, Vectors>;
    const Index buffer_stride = buffer_stride_;
    const bool has_unit_diagonal = block_.has_unit_diagonal;
    const bool applies_alpha = applies_alpha_, applies_scales = applies_scales_;
    const bool is_bottom_up = !IsSolve && is_in_buffer;
    for (Index step = 0; step < tile_count_; ++step) {
      const Index tile_index = is_bottom_up ? tile_count_ - 1 - step : step;
      const Index row = first_row_ + tile_index * rows;
      const Coefficients a = get_tile_rows(tile_index);
      const bool copies_rows = !is_in_buffer && tile_index + 1 < tile_count_;
      char* data = range.data + row * range.row_stride;
      char* buffer = is_in_buffer ? range.data : buffer_;
      const char* next =
          range.prefetch_address + (first_row_ + step * rows) * range.prefetch_row_stride;

      for (Index count = range.vector_count; count > 0; count -= Vectors) {
        INLAY_SIMD_UNROLL
        for (int i = 0; i < rows; ++i) {
          INLAY_SIMD_UNROLL
          for (int offset = 0; offset < panel_bytes; offset += 64)
            Element::Simd::prefetch(next + i * range.prefetch_row_stride + offset);
        }
        Tile tile;
        tile.multiply(a, buffer, buffer_stride, row, rotation_);

        typename Tile::Row x;
        if constexpr (IsSolve) {
          INLAY_SIMD_UNROLL
          for (int i = 0; i < rows; ++i) {
            if (i < rows - 1 && row + i < 0) [[unlikely]]
              continue;
            Tile::load_row(x, data + i * range.row_stride);
            if (applies_alpha) [[unlikely]]
              Tile::scale_row(x, alpha_);
            tile.subtract_from(i, x);
          }
        }
        INLAY_SIMD_UNROLL
        for (int j = 0; j < rows; ++j) {
          if (j < rows - 1 && row + j < 0) [[unlikely]]
            continue;
          const char* const column = a.data + (row + j) * a.col_stride;
          char* const copy = buffer + (row + j) * buffer_stride;
          typename Tile::Row& result = tile.rows[j];
          if constexpr (IsSolve) {
            if (!has_unit_diagonal) [[likely]] {
              const Reciprocal& reciprocal = reciprocals_[row + j];
              if (applies_scales) [[unlikely]] {
                INLAY_SIMD_UNROLL
                for (auto& vector : result) vector *= reciprocal.scale;
              }
              Tile::scale_row(result, reciprocal.value, rotation_);
            }
            tile.template add_outer_product<true>(j + 1, column, a.row_stride, result, rotation_);
            if (copies_rows) [[likely]]
              Tile::store_row(result, copy);
          } else {
            Tile::load_row(x, data + j * range.row_stride);
            if (copies_rows) [[likely]]
              Tile::store_row(x, copy);
            tile.template add_outer_product<false>(j + 1, column, a.row_stride, x, rotation_);
            if (!has_unit_diagonal) [[likely]]
              Tile::scale_row(x, Number::load(column + j * a.row_stride), rotation_);
            INLAY_SIMD_UNROLL
            for (int v = 0; v < Vectors; ++v) result[v] += x[v];
            if (applies_alpha) [[unlikely]]
              Tile::scale_row(result, alpha_);
          }
          Tile::store_row(result, data + j * range.row_stride);
        }
        data += Vectors * Element::vector_bytes;
        buffer += Vectors * Element::vector_bytes;
        next += Vectors * range.prefetch_vector_stride;
      }
    }
  }

  const LowerBlock& block_;
  Reciprocal* const reciprocals_;
  char* const buffer_;
  const Index buffer_stride_;
  char* const packed_;
  const Index tile_count_;
  const Index first_row_;  ///< Of tile 0: in (-rows, 0]
  const bool can_skip_transfer_;
  const bool applies_alpha_;
  const Number alpha_;
  const typename Element::Rotation rotation_;
  bool applies_scales_ = false;
  char* broadcast_ = nullptr;  ///< The triangle of the tall kernel, if that runs
};

}  // namespace inlay::triangular
