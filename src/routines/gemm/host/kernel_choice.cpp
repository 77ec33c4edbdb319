#include "routines/gemm/host/kernel_choice.hpp"

#include <cmath>

#include "routines/gemm/host/tall.hpp"

namespace inlay::host {
namespace {

using detail::max;

// Costs in cycles, on a core that issues two FMAs and two loads per cycle.
constexpr double per_register_block = 12;
constexpr double per_lane_sum = 1;
constexpr double per_transposed_vector = 4;
constexpr double per_gathered_element = 0.8;
constexpr double per_vector_store = 1;
constexpr double per_scalar_store = 1.5;
constexpr double per_extra_pass = 30;
constexpr double planning_cycles = 400;  // avoided by a small GEMM that needs no packing

/// The dot-product kernel reads many streams, mostly with loads that span two cache lines.
constexpr double dot_slowdown = 1.2;

/// The cost of deinterleaving `count` densely stored rows of `row_length` elements.
double estimate_deinterleave_cycles(Index row_length, Index count, const KernelSet& set) {
  return static_cast<double>(count_vectors(count, set) * row_length * (row_length + 1)) / 2;
}

bool can_deinterleave(Index row_length, const KernelSet& set) {
  return set.lanes > 1 && row_length <= set.max_deinterleave_length;
}

/// The cost of packing A for the outer-product kernel.
double estimate_packing_cycles(const Shape& s, const KernelSet& set) {
  if (s.a_k_major && s.a_dense && s.k > 1 && can_deinterleave(s.k, set))
    return estimate_deinterleave_cycles(s.k, s.m, set);
  if (!s.a_k_major || s.k <= get_max_gather_depth(set.lanes))
    return per_gathered_element * s.m * s.k;
  return per_transposed_vector * count_vectors(s.m, set) * count_vectors(s.k, set) * set.lanes;
}

[[gnu::always_inline]] inline double estimate_cycles(const Shape& s, bool dot, bool prefetches,
                                                     const KernelSet& set) {
  const auto m = static_cast<double>(s.m);
  const auto n = static_cast<double>(s.n);
  const auto k = static_cast<double>(s.k);
  const double rows = dot ? m : count_vectors(s.m, set);
  const double row_tiles = max(1., rows / (dot && s.n == 1 ? set.tall_height : set.height));
  const double column_tiles = !dot && s.n <= set.wide_width ? 1 : max(1., n / set.width);
  const double fmas = rows * n * set.component_count;
  const double loads = rows * column_tiles + n * row_tiles * (dot ? 1 : set.component_count);
  const double prefetch_count = prefetches && !dot ? (rows + row_tiles) * column_tiles : 0;
  const double step = max(fmas, loads + prefetch_count) / 2;

  double total = per_register_block * row_tiles * column_tiles +
                 (s.needs_no_packing(dot) ? 0 : planning_cycles);
  if (dot) {
    const double steps = count_vectors(s.k, set);
    total += dot_slowdown * step * steps + per_lane_sum * fmas * max(1., steps / 32);
    if (!s.a_k_major) total += per_extra_pass + estimate_deinterleave_cycles(s.m, s.k, set);
    if (!s.b_k_major) {
      total += per_extra_pass + (s.b_dense && can_deinterleave(s.n, set)
                                     ? estimate_deinterleave_cycles(s.n, s.k, set)
                                     : n * k);
    }
  } else {
    total += step * k + per_vector_store * rows * n;
    if (!s.a_m_major) total += per_extra_pass + estimate_packing_cycles(s, set);
  }
  return s.c_m_major ? total : total + per_extra_pass + per_scalar_store * m * n;
}

[[gnu::noinline]] KernelChoice find_cheapest_kernel(const Problem& problem,
                                                    const KernelSet& kernels) {
  constexpr Index max_cached_bytes = Index{1} << 20;
  const bool prefetches =
      (problem.m() + problem.n()) * problem.k() * kernels.element_bytes > max_cached_bytes;
  KernelChoice best{false, false, HUGE_VAL};
  for (const bool transposed : {false, true}) {
    const Shape s(problem, transposed);
    for (const bool dot : {false, true}) {
      // The dot-product kernel prefetches A best, so A should be the larger operand.
      const bool can_vectorize_k = s.a_k_major || (s.a_dense && can_deinterleave(s.m, kernels));
      if (dot && (!can_vectorize_k || (prefetches && s.b_k_major && s.n > s.m))) continue;
      const double cost = estimate_cycles(s, dot, prefetches, kernels);
      // Packing a tall A would not overlap with the arithmetic.
      if (dot && is_tall_product(s, kernels, dot)) return {transposed, dot, cost};
      if (cost < best.cycles) best = {transposed, dot, cost};
    }
  }
  return best;
}

}  // namespace

KernelChoice choose_kernel(const Problem& problem, const KernelSet& kernels) {
  // Fast paths: full vectors without packing are optimal, and for a tiny problem the cost model
  // would take longer than it saves.
  const bool transposed = problem.c.row_major();
  const Shape s(problem, transposed);
  if (!s.c_m_major) return find_cheapest_kernel(problem, kernels);
  const double outer = 0.5 * kernels.component_count * count_vectors(s.m, kernels) * s.n * s.k;
  // Over 50% lane utilization suffices, unless k is large enough to fill vectors.
  const bool fills_vector =
      s.m >= kernels.lanes || (2 * s.m > kernels.lanes && s.k < 2 * kernels.lanes);
  if (s.a_m_major && fills_vector && s.m > 1) return {transposed, false, outer};
  // The small GEMM has no dot-product kernel for a triangle.
  if (s.is_triangle && fills_vector && outer <= 2 * planning_cycles)
    return {transposed, false, outer};
  if (s.a_k_major && s.b_k_major && s.k > 1) {
    const double dot =
        0.5 * kernels.component_count * s.m * s.n * (count_vectors(s.k, kernels) + 4);
    const bool is_tiny = s.m * s.n <= 16 && dot <= planning_cycles;
    const bool has_large_k =
        s.n == 1 ? s.k >= kernels.lanes : s.k >= 16 * kernels.lanes && dot <= 8 * planning_cycles;
    if (is_tiny || has_large_k) return {transposed, true, dot};
    if (s.n == 1 && s.a_dense && s.k <= KernelSet::max_short_row_length &&
        can_deinterleave(s.k, kernels)) {
      return {transposed, false, outer + estimate_deinterleave_cycles(s.k, s.m, kernels)};
    }
  } else if (s.a_m_major && outer <= planning_cycles) {
    return {transposed, false, outer};
  }
  return find_cheapest_kernel(problem, kernels);
}

}  // namespace inlay::host
