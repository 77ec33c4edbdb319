// The GPU kernel's assignment of elements to threads, on matrices too large for a sweep.

#include "routines/update/gpu/tiling.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "inlay/rank_updates.hpp"

namespace inlay::test {
namespace {

struct TilingCase {
  Index rows, cols, leading_dimension, offset;
  bool steps_down_columns;
};

TEST(ElementwiseTiling, CoversEachElementOnceAndAlignsTheWavesOfLongColumns) {
  constexpr int step_count = 4, wave_size = 32;
  alignas(128) static double memory[16];
  for (const TilingCase c : {TilingCase{2051, 67, 2051, 0, false},
                             {2048, 9, 2054, 3, false},
                             {4099, 8, 4112, 5, false},
                             {5001, 5, 5003, 1, true},
                             {5120, 1, 5120, 7, true},
                             {5, 3001, 5, 0, false}}) {
    const RankUpdateProblem problem{
        .x = {memory, c.rows, 1, 1, 0},
        .y = {memory, 1, c.cols, 0, 1},
        .a = {memory + c.offset, c.rows, c.cols, 1, c.leading_dimension}};
    SCOPED_TRACE(detail::text(problem));
    const auto tiling = make_tiling(elementwise::make_loop(problem), sizeof(double), step_count);
    EXPECT_EQ(tiling.steps_down_columns, c.steps_down_columns);

    std::vector<int> visits(c.rows * c.cols);
    Index misaligned_count = 0;
    for (int index = 0; index < tiling.team_count * elementwise::team_size; ++index) {
      const auto [fixed, first] = tiling.get_start(index / elementwise::team_size,
                                                   index % elementwise::team_size, step_count);
      if (fixed < 0 || fixed >= tiling.fixed_extent) continue;
      for (Index k = first; k < first + step_count * tiling.step; k += tiling.step) {
        if (k < 0 || k >= tiling.step_extent) continue;
        const Index i = c.steps_down_columns ? k : fixed, j = c.steps_down_columns ? fixed : k;
        ++visits[i + j * c.rows];
        const Index address = (c.offset + i + j * c.leading_dimension) * Index{sizeof(double)};
        if (index % wave_size == 0 && address % 32 != 0) ++misaligned_count;
      }
    }
    EXPECT_EQ(std::ranges::count(visits, 1), std::ssize(visits));
    if (c.rows >= 2048) {
      EXPECT_EQ(misaligned_count, 0);
    }
  }
}

TEST(ElementwiseTiling, ALaunchHas32BitIndicesAndStrides) {
  static double memory[1];
  const auto get_extents = [&](Index rows, Index cols, Index leading_dimension) {
    const RankUpdateProblem problem{.x = {memory, rows, 1, 1, 0},
                                    .y = {memory, 1, cols, 0, 1},
                                    .a = {memory, rows, cols, 1, leading_dimension}};
    const auto extents = get_launch_extents(elementwise::make_loop(problem));
    return std::pair(extents.rows, extents.cols);
  };
  using Extents = std::pair<Index, Index>;
  EXPECT_EQ(get_extents(65536, 65536, 65537), Extents(65536, 65536));
  EXPECT_EQ(get_extents(5'000'000'000, 1, 1), Extents(1 << 30, 1));
  EXPECT_EQ(get_extents(2, 3'000'000'000, 2), Extents(2, 1 << 30));
  EXPECT_EQ(get_extents(100'000'000, 4, 100'000'000), Extents(1 << 25, 4));
  EXPECT_EQ(get_extents(1000, 3, 1 << 29), Extents(1000, 1));
}

}  // namespace
}  // namespace inlay::test
