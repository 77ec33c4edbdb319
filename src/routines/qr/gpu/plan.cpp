#include "routines/qr/gpu/plan.hpp"

#include <algorithm>

namespace inlay::qr {
namespace {

/// What the launcher and the driver add to a team's scratch.
constexpr std::size_t reserved_scratch_bytes = 4096;

/// Two teams on a compute unit overlap loads with arithmetic, if each has enough scratch.
int get_teams_per_unit(const Device& device, Type type) {
  return device.unit_scratch >= (160 << 10) && size_of(type) < 16 ? 2 : 1;
}

}  // namespace

UnblockedPlan make_unblocked_plan(const Device& device, const Matrix& a,
                                  bool has_independent_columns) {
  // Fewer lanes for each column put all columns in one round, with a shorter reduction.
  const Index max_team_count = has_independent_columns ? 4 * device.compute_units : 1;
  const Index min_columns = detail::ceil_div(a.cols, max_team_count);
  int lane_bits = 2;
  while ((2 << lane_bits) <= device.wave_size && (2 << lane_bits) <= a.rows &&
         (team_size >> (lane_bits + 1)) >= std::min<Index>(min_columns, a.rows > 128 ? 1 : 64)) {
    ++lane_bits;
  }
  const Index columns = std::min(a.cols, detail::round_up(min_columns, team_size >> lane_bits));

  // With this pitch the lanes of a wave fall in consecutive banks.
  const Index pitch = detail::round_up(a.rows, 2 << lane_bits) + (1 << lane_bits);
  const std::size_t bytes = size_of(a.type) * pitch * columns;
  const bool fits = bytes + reserved_scratch_bytes <= device.team_scratch;
  return {static_cast<int>(detail::ceil_div(a.cols, columns)), columns, lane_bits,
          fits ? static_cast<int>(pitch) : 0, fits ? static_cast<int>(bytes) : 0};
}

PanelPlan make_panel_plan(const Device& device, const Matrix& a, std::size_t min_scratch_bytes) {
  constexpr Index min_task_elements = 4096, max_tile_rows = 2048;
  constexpr std::size_t max_fused_bytes = 8 << 20;
  constexpr Index max_fused_width = 16;
  const std::size_t element_bytes = size_of(a.type);
  const int teams_per_unit = get_teams_per_unit(device, a.type);
  const Index padded_width = detail::round_up(a.cols, solve_block);

  const Index min_rows = detail::ceil_div(a.rows, teams_per_unit * device.compute_units);
  const Index task_rows =
      detail::round_up(std::max(min_rows, min_task_elements / padded_width), 32);

  const std::size_t budget =
      std::min(device.team_scratch, device.unit_scratch / teams_per_unit) - reserved_scratch_bytes;
  const Index capacity =
      static_cast<Index>(budget / element_bytes) / padded_width - padded_width - 1;
  const Index tile_rows =
      std::min({task_rows, max_tile_rows, capacity - capacity % (capacity < 32 ? 8 : 32)});

  const std::size_t tile_bytes = element_bytes * padded_width * (padded_width + tile_rows + 1);
  const std::size_t reduction_bytes = element_bytes * (team_size / 2) * gram_block * gram_block;
  // For wide panels of complex floats, GEMM and trsm are slower than the passes of the kernel.
  const bool is_fused =
      (a.type == Type::c32 && a.cols >= 32) ||
      (a.cols <= max_fused_width && element_bytes * a.rows * a.cols <= max_fused_bytes);
  return {
      is_fused,
      static_cast<int>(detail::ceil_div(a.rows, task_rows)),
      task_rows,
      static_cast<int>(tile_rows),
      static_cast<int>(tile_rows) + 1,
      static_cast<int>(tile_rows),
      static_cast<int>(a.cols),
      static_cast<int>(a.row_major() ? a.cols : tile_rows),
      header_bytes + static_cast<int>(std::max({tile_bytes, reduction_bytes, min_scratch_bytes}))};
}

std::size_t get_partial_bytes(const Device& device, Type type, Index width) {
  const int task_count = get_teams_per_unit(device, type) * device.compute_units;
  const int partial_count = task_count + detail::ceil_div(task_count, reduction_fan_in);
  return size_of(type) * partial_count * get_partial_size(static_cast<int>(width));
}

}  // namespace inlay::qr
