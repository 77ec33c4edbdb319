#include <gtest/gtest.h>

#include <set>
#include <utility>

#include "routines/gemm/collective_arguments.hpp"

namespace inlay::test {
namespace {

using TileSet = std::multiset<std::pair<int, int>>;

TileSet find_intersecting_tiles(Part part, Index n, Index height, Index width) {
  TileSet tiles;
  for (int i = 0; i * height < n; ++i) {
    for (int j = 0; j * width < n; ++j) {
      const bool intersects = contains(part, (i + 1) * height - 1, j * width) ||
                              contains(part, i * height, (j + 1) * width - 1);
      if (intersects) tiles.emplace(i, j);
    }
  }
  return tiles;
}

TEST(TriangularScheduler, AssignsEachTileThatIntersectsTheTriangleOnce) {
  for (const Part part : {Part::lower, Part::upper}) {
    for (const auto& [height, width] : {std::pair(4, 4), {8, 4}, {4, 8}, {16, 4}, {2, 8}}) {
      for (Index n = 1; n <= 70; n += 3) {
        for (const int band : {1, 3, 4, 100}) {
          Problem problem;
          problem.c.rows = problem.c.cols = n;
          problem.part = part;
          const kernels::TileScheduler scheduler = kernels::make_tile_scheduler(
              problem, {.tile_m = height, .tile_n = width, .tile_k = 1, .band = band});
          TileSet tiles;
          for (int index = 0; index < scheduler.get_team_count(); ++index) {
            const kernels::Assignment work = scheduler.get_assignment(index);
            tiles.emplace(work.tile_row, work.tile_col);
          }
          ASSERT_EQ(tiles, find_intersecting_tiles(part, n, height, width))
              << part << ", n = " << n << ", tile " << height << " x " << width << ", band "
              << band;
        }
      }
    }
  }
}

}  // namespace
}  // namespace inlay::test
