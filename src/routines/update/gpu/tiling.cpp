#include "routines/update/gpu/tiling.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <numeric>
#include <span>

namespace inlay::elementwise {
namespace {

/// A vector up to this size stays in L2 between its uses, in any order of the teams.
constexpr Index max_cached_vector_bytes = 1 << 20;

/// From this many rows on, the first and last teams of a column idle few enough of their threads.
constexpr Index min_long_column_rows = 8 * team_size;

/// Of a wave's first element in a long column.
constexpr Index alignment_bytes = 128;

struct InputKinds {
  bool has_row_vector = false, has_long_row_vector = false, has_other_layout = false;
};

InputKinds find_input_kinds(const Loop& loop) {
  InputKinds kinds;
  for (const Array& x : std::span(loop.arrays, loop.array_count)) {
    if (loop.cols == 1 || x.row_stride == 0) continue;
    kinds.has_row_vector |= x.col_stride == 0;
    kinds.has_long_row_vector |=
        x.col_stride == 0 && loop.rows * x.row_stride > max_cached_vector_bytes;
    kinds.has_other_layout |= x.col_stride != 0 && x.col_stride < x.row_stride;
  }
  return kinds;
}

Tiling::Alignment make_alignment(const Loop& loop, Index element_bytes) {
  const Array& output = loop.arrays[loop.input_count];
  if (loop.rows < min_long_column_rows || output.row_stride != element_bytes) return {};
  const auto to_elements = [&](auto bytes) {
    return static_cast<unsigned>(bytes % alignment_bytes / element_bytes);
  };
  return {to_elements(alignment_bytes - 1),
          to_elements(reinterpret_cast<std::uintptr_t>(output.data)),
          loop.cols == 1 ? 0 : to_elements(output.col_stride)};
}

/// The number of short columns that consecutive threads cover.
int choose_short_column_step(const Loop& loop, int step_count, bool needs_adjacent_columns) {
  const int rows = static_cast<int>(loop.rows);
  // With the second, the columns fill whole teams, and every wave starts on a cache line.
  const int step = needs_adjacent_columns ? std::max(team_size / rows, 1)
                                          : team_size / std::gcd(rows, +team_size);
  return static_cast<int>(std::min<Index>(detail::ceil_div(loop.cols, step_count), step));
}

}  // namespace

Tiling make_tiling(const Loop& loop, Index element_bytes, int step_count) {
  const auto [has_row_vector, has_long_row_vector, has_other_layout] = find_input_kinds(loop);
  const bool needs_adjacent_columns = loop.part != Part::full || has_other_layout;

  Tiling tiling{};
  if (!has_other_layout) tiling.alignment = make_alignment(loop, element_bytes);
  const auto [mask, first_offset, col_stride] = tiling.alignment;
  const Index padded_rows =
      detail::round_up(loop.rows + (col_stride == 0 ? first_offset : mask), Index{mask} + 1);
  // Columns that are this far apart have the same alignment.
  const int aligned_step = static_cast<int>((mask + 1) / std::gcd(mask + 1, col_stride));

  // Steps along the rows keep a row vector in registers, if there are enough columns for them.
  const int slab_cols = aligned_step * step_count;
  const bool fills_slabs = loop.cols % slab_cols == 0 || loop.cols >= 8 * slab_cols;
  const bool has_long_columns = loop.rows >= 4 * team_size * step_count;
  tiling.steps_down_columns =
      !needs_adjacent_columns &&
      (loop.cols == 1 || (has_long_columns && !(has_row_vector && fills_slabs)));
  Index teams_per_slab = loop.cols, slab_count = 0;
  if (tiling.steps_down_columns) {
    tiling.step = team_size;
    tiling.fixed_extent = static_cast<int>(loop.cols);
    tiling.step_extent = static_cast<int>(loop.rows);
    slab_count = detail::ceil_div(padded_rows, team_size * step_count);
  } else {
    tiling.step = loop.rows >= min_long_column_rows
                      ? aligned_step
                      : choose_short_column_step(loop, step_count, needs_adjacent_columns);
    if (tiling.step > 1) tiling.threads_per_column = static_cast<int>(padded_rows);
    tiling.fixed_extent = static_cast<int>(loop.rows);
    tiling.step_extent = static_cast<int>(loop.cols);
    teams_per_slab = detail::ceil_div(padded_rows * tiling.step, team_size);
    slab_count = detail::ceil_div(loop.cols, tiling.step * step_count);
  }
  tiling.team_count = static_cast<int>(slab_count * teams_per_slab);

  // Teams run in the output's memory order, unless those of one block of rows share an input.
  const bool is_column_fastest = has_long_row_vector || has_other_layout;
  tiling.is_slab_index_fastest = tiling.steps_down_columns != is_column_fastest;
  tiling.fastest_extent =
      static_cast<int>(tiling.is_slab_index_fastest ? slab_count : teams_per_slab);
  return tiling;
}

LaunchExtents get_launch_extents(const Loop& loop) {
  // The threads of up to 32 columns, with their padding, have an index below 2^31.
  constexpr Index max_vector_extent = Index{1} << 30, max_matrix_rows = max_vector_extent / 32;
  constexpr Index max_element_count = Index{1} << 34;
  LaunchExtents extents{std::min(loop.rows, loop.cols == 1 ? max_vector_extent : max_matrix_rows),
                        std::min(loop.cols, max_vector_extent)};
  extents.cols = std::min(extents.cols, max_element_count / extents.rows);
  // An axis with a stride of 4 GiB or more is short, as its array fits in memory.
  for (const Array& x : std::span(loop.arrays, loop.array_count)) {
    if (x.row_stride > UINT_MAX) extents.rows = 1;
    if (x.col_stride > UINT_MAX) extents.cols = 1;
  }
  return extents;
}

unsigned get_invariant_mask(const Loop& loop, const Tiling& tiling) {
  unsigned mask = 0;
  for (int k = 0; k < loop.input_count; ++k) {
    const Array& x = loop.arrays[k];
    if ((tiling.steps_down_columns ? x.row_stride : x.col_stride) == 0) mask |= 1U << k;
  }
  return mask;
}

}  // namespace inlay::elementwise
