#pragma once

// The interface between the planner of the host trsm and trmm, which is compiled once, and its
// kernels, which are compiled for each instruction set. It is plain data: see arch/simd.hpp. All
// strides are in bytes.

#include "inlay/detail/integer.hpp"

namespace inlay::triangular {

/// b = alpha inverse(a) b, or alpha a b, for a lower triangular a. An upper triangle is a lower one
/// whose rows and columns are reversed by negative strides.
struct LowerBlock {
  const char* a;
  Index a_row_stride, a_col_stride;
  char* b;
  Index b_row_stride, b_col_stride;
  Index order, column_count;
  double alpha[2];
  bool is_solve, has_unit_diagonal, conjugates_a;
};

/// Two vectors of each row fit in the registers.
inline constexpr int max_tall_order = 8;

/// How the panel kernel divides its scratch: the reciprocals of the diagonal, at offset 0; a buffer
/// for `group_columns` columns of b; and optionally a copy of a, which is packed or broadcast.
struct PanelScratch {
  Index group_columns;  ///< A multiple of HostKernels::panel_columns
  Index buffer_offset;
  Index packed_offset;     ///< 0 if a is read in place
  Index broadcast_offset;  ///< 0 unless a is real and up to `max_tall_order`
  bool is_packed;          ///< Whether an earlier call has left the packed copy of this a
};

/// The kernels of one element type.
struct HostKernels {
  int lanes;          ///< Columns of b in a vector
  int panel_columns;  ///< Columns of b in a register tile
  int tile_rows;

  /// Vectorized across the columns of b, for any strides. The result in a column does not depend on
  /// the other columns.
  void (*run_panels)(const LowerBlock& block, const PanelScratch& layout, char* scratch);

  /// Vectorized along one column of b at a time, for an a with contiguous rows or columns. The
  /// scratch holds `order` elements.
  void (*run_columns)(const LowerBlock& block, char* scratch);
};

/// `type_index` is an index into `blas_types`.
template <class Isa>
const HostKernels& get_host_kernels(int type_index);

}  // namespace inlay::triangular
