#pragma once

#include <optional>

#include "routines/orthogonalize/iteration.hpp"

namespace inlay::orthogonalization {

/// The real columns of Z whose inner products a team holds in registers.
inline constexpr int max_tile_columns = 256;

inline constexpr int teams_per_unit = 2;

/// Each team has consecutive rows, which it takes in tiles. A tile has the panel and a chunk of the
/// other columns of Z. With several chunks, a pass reads the basis once for the update and once for
/// the products.
struct GpuPlan {
  int team_count;
  Index team_rows;
  int tile_rows, chunk_columns;
  int row_pitch, column_pitch;  ///< Of the tile
  int coefficient_pitch;        ///< From one column of C to the next

  // In scratch, after the triangle.
  int coefficient_offset, tile_offset, scratch_bytes;

  std::size_t workspace_bytes;
};

/// A team's work in one pass.
struct PassPart {
  int pass;
  PassControl control;
  Index first_row, end_row;
  double* products;  ///< For these rows' share of Z^T X, unless the pass is the last

  /// Odd passes run backwards, and so start on what is still in L2.
  INLAY_FUNCTION bool is_reversed() const { return pass % 2 == 1; }
};

/// `input_bytes` is the size of an operand of the matrix instruction. Nothing if the workspace cap
/// is too small.
std::optional<GpuPlan> make_gpu_plan(const BasicCall<OrthogonalizeProblem>& call, int input_bytes);

}  // namespace inlay::orthogonalization
