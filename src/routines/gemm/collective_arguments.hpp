#pragma once

// Builds the parts of inlay/collective/gemm from a Problem and a Plan.

#include <cstdint>
#include <type_traits>

#include "inlay/collective/gemm/epilogue.hpp"
#include "inlay/collective/gemm/tile_scheduler.hpp"
#include "inlay/plan.hpp"
#include "inlay/problem.hpp"
#include "routines/gemm/tile_grid.hpp"

namespace inlay::kernels {

template <class Tile>
Operands<Tile> make_operands(const Problem& problem) {
  using Element = const typename Tile::Element;
  return {problem.a.as<Element>(), problem.b.as<Element>(), problem.a.batch_stride,
          problem.b.batch_stride};
}

/// A load policy's Source. Only those that hold TMA descriptors depend on the problem.
template <class Source>
Source make_source(const Problem& problem) {
  if constexpr (std::is_aggregate_v<Source>) {
    return {};
  } else {
    return Source(problem);
  }
}

/// Whether the operands meet the requirements of DirectLoadPolicy.
inline bool supports_direct_loads(const Problem& problem) {
  const auto is_supported = [](const Matrix& panel) {
    const auto bytes = static_cast<Index>(size_of(panel.type));
    const auto address_bits = reinterpret_cast<std::intptr_t>(panel.data) | panel.cols * bytes |
                              panel.row_stride * bytes | panel.batch_stride * bytes;
    return panel.col_stride == 1 && address_bits % 16 == 0;
  };
  return is_supported(problem.a) && is_supported(problem.b.transposed());
}

template <class Element, class Sum>
Epilogue<Element, Sum> make_epilogue(const Problem& problem) {
  Epilogue<Element, Sum> epilogue(problem.c.as<Element>(), from_scalar<Sum>(problem.alpha),
                                  from_scalar<Sum>(problem.beta));
  epilogue.reads_c = !problem.beta.is(0);  // even if the conversion flushes a subnormal beta
  epilogue.c_is_float = problem.c.type == Type::f32;
  epilogue.part = problem.part;
  return epilogue;
}

/// Signals, if there are any, determine the order of the tiles. An upper triangle is scheduled as
/// the lower one of the transpose.
inline TileScheduler make_tile_scheduler(const Problem& problem, const Plan& plan) {
  const bool has_signals = problem.signals != nullptr;
  const TileGrid grid(problem, plan.tile_m * plan.cluster, plan.tile_n, plan.band);
  return TileScheduler(
      {.order = has_signals ? problem.signals->plan.order() : grid.order,
       .k = problem.k(),
       .tile_k = plan.tile_k,
       .is_transposed = has_signals ? problem.signals_transposed : problem.part == Part::upper,
       .batch_count = static_cast<int>(problem.batch()),
       .split_tile_count = static_cast<int>(plan.split_tiles),
       .split_count = plan.parts,
       .cluster_size = plan.cluster,
       .chiplet_count = plan.chiplets,
       .teams_per_chiplet = plan.chiplet_teams,
       .is_triangular = grid.is_triangular,
       .aspect = grid.aspect});
}

}  // namespace inlay::kernels
