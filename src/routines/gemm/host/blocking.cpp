#include "routines/gemm/host/blocking.hpp"

#include "routines/gemm/host/blocking_planner.hpp"
#include "routines/gemm/host/tall.hpp"

namespace inlay::host {
namespace {

/// Without `may_split`, the result always fits in the workspace cap: the scratch for one register
/// block with a small KC is on the stack.
Blocking plan_blocking(const Call& call, const KernelSet& kernels, const KernelChoice& choice,
                       bool may_split) {
  const Settings& requested = *call.settings;
  const Shape shape(call.problem, choice.transposed);
  Blocking blocking;
  Plan& plan = blocking.plan;
  BlockingPlanner planner(*call.device, shape, kernels, blocking);

  blocking.transposed = choice.transposed;
  blocking.dot = choice.dot;
  plan.variant = choice.dot ? 1 : 0;
  planner.choose_register_block();
  if (may_split) {
    plan.parts = requested.split > 0
                     ? static_cast<int>(min<Index>(requested.split, max<Index>(shape.k, 1)))
                     : planner.choose_split_k();
  }
  blocking.stores_c = shape.c_m_major && plan.parts == 1 && !is_half(call.problem.c.type);
  blocking.is_tall = is_tall_product(shape, kernels, choice.dot) &&
                     (choice.dot || (plan.parts == 1 && call.problem.signals == nullptr));
  blocking.is_tall ? choose_tall_blocks(shape, kernels, blocking) : planner.choose_cache_blocks();
  const Index mc = blocking.mc;

  const auto fit_to_cap = [&](int thread_count) {
    blocking.workers.count = thread_count;
    blocking.mc = mc;
    blocking.has_tall_tiles() ? choose_tall_tiles(shape, blocking) : planner.choose_tiles();
    if (call.problem.signals != nullptr) planner.shrink_tiles_for_signals();
    if (requested.tile_m > 0) (choice.transposed ? plan.tile_n : plan.tile_m) = requested.tile_m;
    if (requested.tile_n > 0) (choice.transposed ? plan.tile_m : plan.tile_n) = requested.tile_n;
    if (shape.is_triangle) plan.tile_m = plan.tile_n = min(plan.tile_m, plan.tile_n);
    do {
      planner.lay_out_scratch();
      if (plan.workspace_bytes <= call.workspace_cap) return true;
    } while (plan.parts == 1 && planner.shrink_tile());
    return false;
  };

  // Fit KC to one thread's workspace, so that the summation order is the same for any thread count.
  while (!fit_to_cap(1)) {
    if (plan.parts > 1 || plan.tile_k == 1) return blocking;
    plan.tile_k = ceil_div(plan.tile_k, 2);
  }
  constexpr double cache_bytes_per_cycle = 32;
  int thread_count = choose_thread_count(
      call.space,
      max(choice.cycles * shape.batch_count, planner.get_total_bytes() / cache_bytes_per_cycle));
  if (thread_count > 1) {
    while (!fit_to_cap(thread_count)) thread_count /= 2;
  }
  return blocking;
}

}  // namespace

Blocking choose_blocking(const Call& call, const KernelSet& kernels, const KernelChoice& choice) {
  Blocking blocking = plan_blocking(call, kernels, choice, true);
  const bool drops_split = blocking.plan.split_tiles > Workspace::counter_count
                               ? call.settings->split == 0
                               : blocking.plan.workspace_bytes > call.workspace_cap;
  if (drops_split) blocking = plan_blocking(call, kernels, choice, false);
  return blocking;
}

}  // namespace inlay::host
