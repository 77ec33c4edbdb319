#include "routines/gemm/gpu/tiled/component.hpp"

#include <array>
#include <atomic>
#include <optional>
#include <tuple>
#include <utility>

namespace inlay {

TilePlanner::TilePlanner() {
  static std::atomic<int> count{0};
  identity_ = ++count;
}

Plan TilePlanner::describe(const Call& call, Plan plan) const {
  if (call.problem.signals != nullptr) plan.tile_m *= plan.cluster;  // a cluster raises one signal
  if (call.problem.c.row_major()) std::swap(plan.tile_m, plan.tile_n);
  return plan;
}

// The cost model takes about a microsecond, so each thread caches its last few plans.
std::optional<Plan> TilePlanner::make_plan(const Call& call) const {
  const Problem problem = to_column_major(call.problem);
  const Settings& settings = *call.settings;
  const auto key = std::make_tuple(identity_, call.device->cost_model, call.device->compute_units,
                                   call.device->chiplets, call.device->team_scratch, problem.m(),
                                   problem.n(), problem.k(), problem.batch(), problem.beta.is(0),
                                   problem.part, problem.signals != nullptr, call.workspace_cap,
                                   settings.tile_m, settings.tile_n, settings.split);
  thread_local std::array<std::pair<std::decay_t<decltype(key)>, Plan>, 13> cache;
  auto& [cached_key, plan] = cache[(problem.m() + 3 * problem.n() + 7 * problem.k()) % 13];
  if (cached_key != key) {
    plan = planning::choose_tile(problem, call, options_);
    cached_key = key;
  }
  return plan;
}

TiledComponent tiled_gemm(std::string path, int rank, Needs needs,
                          std::vector<TiledKernel> kernels) {
  return {{std::move(path), rank, std::move(needs), {}, true}, TileSet(std::move(kernels))};
}

}  // namespace inlay
