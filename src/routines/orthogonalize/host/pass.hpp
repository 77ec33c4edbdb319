#pragma once

#include <algorithm>

#include "routines/orthogonalize/host/kernels.hpp"
#include "routines/orthogonalize/iteration.hpp"

namespace inlay::orthogonalization {

/// One pass over some rows, in tiles that stay in the L2 cache from the update to the products.
template <class Real>
struct HostPass {
  const HostKernels<Real>& kernels;
  const Panel<Real>& panel;
  int pass;
  PassControl control;
  const Real* coefficients;  ///< Those of the iteration, rounded to `Real`
  const Real* triangle;
  int tile_rows;

  /// Odd passes run backwards, and so start on what is still in the last-level cache.
  bool is_reversed() const { return pass % 2 == 1; }

  static std::size_t get_scratch_bytes(const PanelBounds& bounds, int tile_rows, int lane_count) {
    const std::size_t column_count = bounds.depth + bounds.width;
    const std::size_t sum_count = (column_count + sum_row_padding) * bounds.width * lane_count;
    return sizeof(Real) * (column_count * tile_rows + sum_count) + 2 * sizeof(Real*) * column_count;
  }

  /// Stores the rows' share of Z^T X in `products`, unless the pass is the last.
  void run(Index first_row, Index end_row, double* products, char* scratch) const {
    const Index column_count = panel.get_depth() + panel.get_width();
    const int lanes = kernels.lane_count;
    const Index sum_count = (column_count + sum_row_padding) * panel.get_width() * lanes;
    Buffers buffers{};
    buffers.packed = reinterpret_cast<Real*>(scratch);
    Real* const sums = buffers.sums = buffers.packed + column_count * tile_rows;
    buffers.columns = reinterpret_cast<Real**>(sums + sum_count);
    void* const columns_end = static_cast<void*>(buffers.columns + column_count);
    buffers.prefetch_addresses = static_cast<const char**>(columns_end);
    if (control.computes_products(pass)) std::fill_n(sums, sum_count, Real());

    const Index whole_end = end_row - (end_row - first_row) % row_granularity;
    const Index tile_count = detail::ceil_div(whole_end - first_row, tile_rows);
    for (Index t = 0; t < tile_count; ++t) {
      const Index row = first_row + (is_reversed() ? tile_count - 1 - t : t) * tile_rows;
      run_tile(row, static_cast<int>(std::min<Index>(tile_rows, whole_end - row)), buffers);
    }
    if (whole_end < end_row) {
      run_tile(whole_end, static_cast<int>(end_row - whole_end), buffers);
    }
    for (Index e = 0; control.computes_products(pass) && e < panel.get_product_count(); ++e) {
      products[e] = 0;
      for (int lane = 0; lane < lanes; ++lane) products[e] += sums[e * lanes + lane];
    }
  }

 private:
  struct Buffers {
    Real *packed, *sums;
    Real** columns;
    const char** prefetch_addresses;
  };

  /// Columns that are strided, complex or end inside a vector are packed, and padded with zeros.
  static bool is_packed(const Strided<Real>& block) {
    return block.row_stride != 1 || block.rows % row_granularity != 0;
  }

  /// Sets up the real columns of `block`, from the index `first` on.
  void bind_columns(const Strided<Real>& block, Index first, const Buffers& buffers) const {
    const int shift = panel.complex_shift;
    const auto row_count = static_cast<int>(block.rows), count = static_cast<int>(block.cols)
                                                                 << shift;
    const Index pitch = detail::round_up(row_count, row_granularity);
    const bool has_contiguous_rows = block.col_stride == 1 << shift;
    const Index tile_stride = tile_rows * block.row_stride;

    // Each column prefetches an equal share of the next tile.
    const Real* const next = block.data + (is_reversed() ? -tile_stride : tile_stride);
    const Index share_stride = has_contiguous_rows ? tile_stride / count : 0;
    for (int c = 0; c < count; ++c) {
      const Index offset = (c >> shift) * block.col_stride;
      buffers.columns[first + c] =
          is_packed(block) ? buffers.packed + (first + c) * pitch : block.data + offset;
      buffers.prefetch_addresses[first + c] = reinterpret_cast<const char*>(
          next + (has_contiguous_rows ? c * share_stride : offset + (c & shift) * tile_rows));
    }
    if (!is_packed(block)) return;
    const int run_length = has_contiguous_rows ? count : 1 << shift;
    for (int c = 0; c < count; c += run_length) {
      kernels.pack(&block(0, c >> shift), block.row_stride, row_count, run_length,
                   buffers.columns[first + c], pitch);
    }
    for (int c = 0; c < count && row_count < pitch; ++c) {
      std::fill(buffers.columns[first + c] + row_count, buffers.columns[first + c] + pitch, Real());
    }
  }

  void run_tile(Index first_row, int row_count, const Buffers& buffers) const {
    const int depth = panel.get_depth(), width = panel.get_width(), shift = panel.complex_shift;
    const bool projects = control.subtracts_projection != 0;
    const bool multiplies = control.computes_products(pass);
    const Strided<Real> x =
        panel.x.block(first_row, panel.first_column, row_count, panel.column_count);
    if ((projects || multiplies) && panel.basis.cols > 0) {
      bind_columns(panel.basis.block(first_row, 0, row_count, panel.basis.cols), 0, buffers);
    }
    if ((projects || multiplies) && panel.first_column > 0) {
      bind_columns(panel.x.block(first_row, 0, row_count, panel.first_column),
                   panel.basis.cols << shift, buffers);
    }
    bind_columns(x, depth, buffers);

    // The two phases each prefetch their share of the next tile.
    const int share = tile_rows * static_cast<int>(sizeof(Real)) / (projects && multiplies ? 2 : 1);
    HostTile<Real> tile{buffers.columns,
                        detail::round_up(row_count, row_granularity),
                        depth,
                        width,
                        buffers.prefetch_addresses,
                        0,
                        share};
    if (projects) {
      kernels.add_projection(tile, coefficients);
      tile.prefetch_offset += share;
    }
    if (pass > 0) kernels.solve(tile, triangle, max_width);
    for (int j = 0; pass > 0 && j < width; ++j) {
      Real* const values = buffers.columns[depth + j];
      for (int i = 0; (control.replaced_columns >> j & 1) != 0 && i < row_count; ++i) {
        values[i] = panel.make_random_value(first_row + i, j, pass);
      }
      if (!is_packed(x)) continue;
      Real* const column = &x(0, j >> shift) + (j & shift);
      for (int i = 0; i < row_count; ++i) column[i * x.row_stride] = values[i];
    }
    if (multiplies) kernels.add_products(tile, buffers.sums);
  }
};

}  // namespace inlay::orthogonalization
