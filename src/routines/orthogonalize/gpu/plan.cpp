#include "routines/orthogonalize/gpu/plan.hpp"

#include <algorithm>

#include "routines/orthogonalize/gpu/tile.hpp"
#include "routines/orthogonalize/plan_pass.hpp"

namespace inlay::orthogonalization {
namespace {

/// With this pitch, the 4 x 4 elements of half a fragment are in different banks.
int pad_pitch(int extent) { return detail::round_up(extent + 4, 8) - 4; }

/// Sets the layout of scratch for a tile.
void set_tile(GpuPlan& plan, const OrthogonalizeProblem& problem, int input_bytes, int tile_rows,
              int chunk_columns) {
  const int width = PanelBounds(problem).width, column_count = chunk_columns + width;
  const auto real_bytes =
      static_cast<int>(size_of(problem.x.type)) / get_component_count(problem.x.type);
  const bool is_row_major = (problem.basis.cols > 1 ? problem.basis : problem.x).row_major();
  plan.tile_rows = tile_rows;
  plan.chunk_columns = chunk_columns;
  plan.row_pitch = is_row_major ? pad_pitch(column_count) : 1;
  plan.column_pitch = is_row_major ? 1 : pad_pitch(tile_rows);
  plan.coefficient_pitch = pad_pitch(chunk_columns);
  plan.coefficient_offset = max_width * max_width * real_bytes;
  plan.tile_offset = plan.coefficient_offset + plan.coefficient_pitch * width * input_bytes;

  // The partial products of waves that share columns, and then the planner, reuse the tile.
  const int tile_bytes =
      real_bytes * (is_row_major ? plan.row_pitch * tile_rows : plan.column_pitch * column_count);
  const int partial_bytes = team_size / 32 * wave_block * width * static_cast<int>(sizeof(double));
  plan.scratch_bytes = plan.tile_offset + std::max({tile_bytes, partial_bytes,
                                                    static_cast<int>(planning_scratch_bytes)});
}

}  // namespace

std::optional<GpuPlan> make_gpu_plan(const BasicCall<OrthogonalizeProblem>& call, int input_bytes) {
  constexpr int min_tile_rows = 2 * wave_block, max_tile_rows = 2048;
  constexpr int reserved_bytes = 4096;  // for Kokkos, the driver and alignment
  constexpr Index min_team_rows = 128;
  constexpr int two_level_count = 256;  // of the inter-block reduction
  const OrthogonalizeProblem& problem = call.problem;
  const Device& device = *call.device;
  const PanelBounds bounds(problem);

  GpuPlan plan{};
  int resident_count = teams_per_unit;
  const auto fits = [&](int tile_rows, int chunk_columns) {
    set_tile(plan, problem, input_bytes, tile_rows, chunk_columns);
    const std::size_t capacity_bytes =
        std::min(device.team_scratch, device.unit_scratch / resident_count);
    return plan.scratch_bytes + reserved_bytes <= static_cast<int>(capacity_bytes);
  };
  int chunk_columns = std::min(bounds.depth, max_tile_columns - max_width);
  while (resident_count > 1 && !fits(min_tile_rows, chunk_columns)) --resident_count;
  while (chunk_columns > wave_block && !fits(min_tile_rows, chunk_columns)) {
    chunk_columns = detail::round_up(chunk_columns, wave_block) - wave_block;
  }
  int tile_rows = min_tile_rows;
  for (int step = max_tile_rows / 2; step >= wave_block; step /= 2) {
    if (fits(tile_rows + step, chunk_columns)) tile_rows += step;
  }

  const std::size_t fixed_bytes = IterationArrays::get_bytes(bounds);
  const std::size_t slot_bytes = std::max<std::size_t>(bounds.get_product_bytes(), 1);
  if (fixed_bytes + slot_bytes > call.workspace_cap) return std::nullopt;
  std::size_t max_teams = resident_count * device.compute_units;
  if (max_teams * 15 / 16 < two_level_count) {
    max_teams = std::min<std::size_t>(max_teams, two_level_count);
  }
  max_teams = std::min(max_teams, (call.workspace_cap - fixed_bytes) / slot_bytes);

  const Index row_count = std::max<Index>(problem.x.rows, 1);
  plan.team_rows =
      detail::round_up(std::max(detail::ceil_div(row_count, static_cast<Index>(max_teams)),
                                std::min<Index>(min_team_rows, tile_rows)),
                       wave_block);
  plan.team_count = static_cast<int>(detail::ceil_div(row_count, plan.team_rows));
  const Index tile_count = detail::ceil_div(plan.team_rows, tile_rows);
  set_tile(
      plan, problem, input_bytes,
      static_cast<int>(detail::round_up(detail::ceil_div(plan.team_rows, tile_count), wave_block)),
      chunk_columns);
  plan.workspace_bytes = fixed_bytes + plan.team_count * slot_bytes;
  return plan;
}

}  // namespace inlay::orthogonalization
