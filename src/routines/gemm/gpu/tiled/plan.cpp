#include "routines/gemm/gpu/tiled/plan.hpp"

#include <algorithm>
#include <cmath>

#include "arch/cost_model.hpp"
#include "inlay/error.hpp"
#include "inlay/workspace.hpp"
#include "routines/gemm/tile_grid.hpp"

namespace inlay::planning {
namespace {

using detail::ceil_div;

/// Of the tree in which partial tiles are summed.
constexpr Index split_k_fan_in = 8;

/// The split tiles may fill the device at most so many times.
constexpr Index max_split_k_waves = 4;

/// A kernel is registered at one rate for several architectures, so each one's roofline caps it.
double get_mma_cycles(const TileOption& tile, Type type, const CostModel& model) {
  const int component_count = get_component_count(type);
  const double fma_count = tile.m * tile.n * tile.k * component_count * component_count;
  if (is_half(type)) return std::max(tile.step_cycles, fma_count / model.fp16_fma_per_cycle);
  if (type == Type::f64 || type == Type::c64)
    return std::max(tile.step_cycles, fma_count / model.fp64_fma_per_cycle);
  return tile.step_cycles;
}

/// Estimates the time of one problem with one tile, in cycles of the busiest compute unit.
class TimeEstimator {
 public:
  TimeEstimator(const Problem& problem, const Device& device, const TileOption& tile)
      : model_(*device.cost_model),
        tile_(tile),
        mma_cycles_(get_mma_cycles(tile, problem.a.type, model_)),
        sm_count_(device.compute_units / tile.cluster),
        blocks_per_sm_(std::min<Index>(
            tile.blocks_per_sm, static_cast<Index>(device.unit_scratch / tile.scratch_bytes))),
        tile_count_(
            problem.batch() *
            kernels::TileGrid(problem, Index{tile.m} * tile.cluster, tile.n).get_tile_count()),
        step_count_(ceil_div(problem.k(), tile.k)),
        c_access_count_(problem.beta.is(0) ? 1 : 2) {}

  Index get_step_count() const { return step_count_; }

  /// The teams that are resident at full occupancy, which form one wave of teams.
  Index get_resident_teams() const { return sm_count_ * blocks_per_sm_; }

  /// Wave quantization leaves these for a last, partial wave. Split-K applies to them alone.
  Index get_tail_tiles() const { return tile_count_ % get_resident_teams(); }

  double estimate_cycles(Index parts) const {
    const Index resident = get_resident_teams(), tail = get_tail_tiles();
    if (parts == 1)
      return estimate_phase(tile_count_, step_count_, c_access_count_, tile_count_ > resident);
    const double partial_bytes = static_cast<double>(tile_.m * tile_.n * tile_.sum_bytes);
    double reduction_cycles = 0;
    for (Index count = parts; count > 1; count = ceil_div(count, split_k_fan_in)) {
      reduction_cycles += model_.tiled.split_k_latency_cycles +
                          static_cast<double>(std::min(count, split_k_fan_in)) * partial_bytes /
                              model_.tiled.split_k_bytes_per_cycle;
    }
    return estimate_phase(tile_count_ - tail, step_count_, c_access_count_, false) +
           estimate_phase(tail * parts, ceil_div(step_count_, parts), 1,
                          tile_count_ > resident || tail * parts > resident) +
           reduction_cycles;
  }

 private:
  /// The larger of a throughput bound and a latency bound; teams that share an SM hide each other's
  /// latency. With `is_oversubscribed`, teams start as others end, so an SM with an occupancy of 2
  /// may get two teams of the last wave while another gets none.
  double estimate_phase(Index teams, Index steps, int c_access_count,
                        bool is_oversubscribed) const {
    if (teams == 0) return 0;
    const CostModel::Tiled& costs = model_.tiled;
    const Index teams_per_sm = ceil_div(teams, sm_count_);
    const double utilization =
        static_cast<double>(teams) / static_cast<double>(teams_per_sm * sm_count_);
    const auto bytes = static_cast<double>(tile_.element_bytes);
    const double load_rate = tile_.load_rate.value_or(model_.load_bytes_per_cycle);
    const int loaded_rows = tile_.m + tile_.n / tile_.cluster;
    const double load_cycles = loaded_rows * tile_.k * bytes / load_rate;
    const double store_cycles = tile_.m * tile_.n * bytes * c_access_count /
                                std::min(load_rate, model_.store_bytes_per_cycle / utilization);
    const double step_cycles = std::max(mma_cycles_, load_cycles) +
                               costs.unhidden_fraction * std::min(mma_cycles_, load_cycles);
    const double step_latency = tile_.step_latency.value_or(costs.step_latency_cycles) +
                                costs.serial_mma_fraction * mma_cycles_;

    const auto step_count = static_cast<double>(steps);
    const bool is_imbalanced = is_oversubscribed && blocks_per_sm_ == 2 && teams_per_sm % 2 == 1;
    const double throughput_bound =
        (static_cast<double>(teams_per_sm) + (is_imbalanced ? costs.imbalance_fraction : 0)) *
            (step_count * step_cycles + costs.unhidden_store_fraction * store_cycles) +
        costs.prologue_cycles + store_cycles;
    const double latency_bound =
        static_cast<double>(ceil_div(teams_per_sm, blocks_per_sm_)) *
        (costs.prologue_cycles + store_cycles + step_count * std::max(step_cycles, step_latency));
    return std::max(throughput_bound, latency_bound);
  }

  const CostModel& model_;
  const TileOption& tile_;
  double mma_cycles_;
  Index sm_count_;  ///< In clusters, as are the counts of teams and tiles
  Index blocks_per_sm_;
  Index tile_count_;
  Index step_count_;
  int c_access_count_;
};

}  // namespace

Plan choose_tile(const Problem& problem, const Context& context,
                 const std::vector<TileOption>& options) {
  const Device& device = *context.device;
  const Settings& settings = *context.settings;
  const auto can_run = [&](const TileOption& tile) {
    return tile.scratch_bytes <= device.team_scratch &&
           (tile.publishes || problem.signals == nullptr);
  };
  const auto is_requested = [&](const TileOption& tile) {
    return can_run(tile) && tile.m == settings.tile_m && tile.n == settings.tile_n;
  };
  const bool has_requested_tile = std::any_of(options.begin(), options.end(), is_requested);

  Plan best;
  for (const TileOption& tile : options) {
    if (has_requested_tile ? !is_requested(tile) : !can_run(tile)) continue;
    const TimeEstimator estimator(problem, device, tile);
    const Index steps = estimator.get_step_count(), tail = estimator.get_tail_tiles();
    const std::size_t partial_bytes = tile.sum_bytes * tile.m * tile.n * tile.cluster;
    const Index max_teams = std::min({max_split_k_waves * estimator.get_resident_teams(),
                                      Index{Workspace::counter_count},
                                      static_cast<Index>(context.workspace_cap / partial_bytes)});
    const auto evaluate_split = [&](Index parts) {
      // The teams that finish a split tile may be in different clusters, which have no common
      // barrier to precede the signal.
      if (tile.cluster > 1 && problem.signals != nullptr) parts = 1;
      parts = std::min({parts, steps, tail == 0 ? 1 : max_teams / tail});
      // Equal parts of whole steps may be fewer than requested.
      parts = parts <= 1 ? 1 : ceil_div(steps, ceil_div(steps, parts));
      const double cycles = estimator.estimate_cycles(parts);
      if (best.tile_m > 0 && cycles >= best.estimated_cycles) return;
      best.estimated_cycles = cycles;
      best.variant = static_cast<int>(&tile - options.data());
      best.tile_m = tile.m;
      best.tile_n = tile.n;
      best.tile_k = tile.k;
      // Threadblock swizzle: the resident teams of a chiplet cover a square of C, for reuse in L2.
      best.chiplets = tile.cluster == 1 ? device.chiplets : 1;
      best.chiplet_teams =
          static_cast<int>(ceil_div(estimator.get_resident_teams(), best.chiplets));
      best.band = static_cast<int>(
          std::ceil(std::sqrt(std::max(1, best.chiplet_teams * tile.n / (tile.m * tile.cluster)))));
      best.cluster = tile.cluster;
      best.parts = static_cast<int>(parts);
      best.split_tiles = parts == 1 ? 0 : tail;
      best.workspace_bytes = partial_bytes * best.split_tiles * parts;
    };
    evaluate_split(std::max(settings.split, 1));
    if (settings.split > 0 || tail == 0) continue;
    for (Index teams_per_sm = 1; teams_per_sm <= 4; ++teams_per_sm)
      evaluate_split(teams_per_sm * device.compute_units / tile.cluster / tail);
    for (const Index parts : {2, 3, 4, 6, 8}) evaluate_split(parts);
  }
  if (best.tile_m == 0) {
    detail::fail(problem.caller, ": no tile fits in the team_scratch = ", device.team_scratch,
                 " bytes of ", device.name);
  }
  return best;
}

}  // namespace inlay::planning
