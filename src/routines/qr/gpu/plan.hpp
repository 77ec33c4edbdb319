#pragma once

#include "inlay/detail/fast_divmod.hpp"
#include "inlay/device.hpp"
#include "inlay/matrix.hpp"

namespace inlay::qr {

inline constexpr int team_size = 256;
inline constexpr int scratch_alignment = 16;

/// The columns that a thread solves for at a time, and the order of its block of a Gram matrix.
inline constexpr int solve_block = 8;
inline constexpr int gram_block = 4;

/// Partial Gram matrices that one team adds in the first level of their reduction.
inline constexpr int reduction_fan_in = 16;

/// The start of the panel kernel's scratch, which holds a ticket.
inline constexpr int header_bytes = 16;

struct UnblockedPlan {
  int team_count;
  Index team_columns;
  int lane_bits;
  int pitch;  ///< Of a copy of the team's columns in scratch; 0 if they do not fit
  int scratch_bytes;
};

/// `has_independent_columns` lets teams divide the columns of `a`.
UnblockedPlan make_unblocked_plan(const Device& device, const Matrix& a,
                                  bool has_independent_columns);

/// Each pass has `task_count` tasks of consecutive rows, which go through scratch in tiles.
struct PanelPlan {
  /// Whether the kernel also computes the first Gram matrix and the last solve, in place of herk
  /// and trsm. That saves two launches.
  bool is_fused;
  int task_count;
  Index task_rows;
  int tile_rows;
  int pitch;  ///< Between the columns of a tile; odd, to avoid bank conflicts
  detail::FastDivmod row_divisor, width_divisor;
  detail::FastDivmod inner_divisor;  ///< One of those two: that of the contiguous axis
  int scratch_bytes;
};

PanelPlan make_panel_plan(const Device& device, const Matrix& a, std::size_t min_scratch_bytes);

/// The elements of one task's partial Gram matrix.
INLAY_FUNCTION constexpr int get_partial_size(int width) {
  const int block_count = detail::ceil_div(width, gram_block);
  return block_count * (block_count + 1) / 2 * gram_block * gram_block;
}

/// For the partial Gram matrices of any panel of up to `width` columns.
std::size_t get_partial_bytes(const Device& device, Type type, Index width);

}  // namespace inlay::qr
