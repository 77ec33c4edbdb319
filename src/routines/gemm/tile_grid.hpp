#pragma once

#include <utility>

#include "inlay/collective/gemm/triangle_order.hpp"
#include "inlay/problem.hpp"

namespace inlay::kernels {

/// The tiles that cover `Problem::part` of one item of C. For Part::upper they are those of the
/// transpose.
struct TileGrid {
  TileOrder order;
  bool is_triangular;
  TriangleOrder::Aspect aspect;

  TileGrid(const Problem& problem, Index tile_m, Index tile_n, int band = 1)
      : is_triangular(problem.part != Part::full) {
    if (problem.part == Part::upper) std::swap(tile_m, tile_n);
    const auto rows = static_cast<int>(detail::ceil_div(problem.m(), tile_m));
    const auto cols = static_cast<int>(detail::ceil_div(problem.n(), tile_n));
    order = {rows, cols, rows, cols, band};
    if (is_triangular) aspect = TriangleOrder::Aspect::of(tile_m, tile_n);
  }

  Index get_tile_count() const {
    return is_triangular ? TriangleOrder(order, aspect).size()
                         : Index{order.tiles_m} * order.tiles_n;
  }
};

/// Whether a TiledGemm with this tile applies herk's rule on the diagonal itself, which saves a
/// small problem two launches. Larger tiles have no registers for it.
INLAY_FUNCTION constexpr bool clears_diagonal(Index tile_m, Index tile_n) {
  return tile_m * tile_n < 64 * 64;
}

/// The block of the product `problem` that has `rows` x `cols` elements from (row, col) on. It is a
/// triangle only if it starts on the diagonal.
inline Problem get_product_block(Problem problem, Index row, Index col, Index rows, Index cols) {
  problem.a = problem.a.block(row, 0, rows, problem.k());
  problem.b = problem.b.block(0, col, problem.k(), cols);
  problem.c = problem.c.block(row, col, rows, cols);
  if (row != col) problem.part = Part::full;
  return problem;
}

/// Whether B has the elements of the transpose of A, conjugated or not.
inline bool is_gram_product(const Problem& problem) {
  return problem.a.data == problem.b.data && problem.m() == problem.n() &&
         problem.a.has_same_elements(problem.b.transposed());
}

}  // namespace inlay::kernels
