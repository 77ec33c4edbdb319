#include <algorithm>
#include <optional>
#include <string>

#include "inlay/workspace.hpp"
#include "routines/orthogonalize/host/pass.hpp"
#include "routines/orthogonalize/plan_pass.hpp"
#include "routines/orthogonalize/routine_traits.hpp"
#include "runtime/host_speculation.hpp"
#include "runtime/host_threads.hpp"
#include "runtime/simd_targets.hpp"

namespace inlay::orthogonalization {
namespace {

struct SingleThread {
  static constexpr int rank = 0, size = 1;
  INLAY_FUNCTION void synchronize() const {}
};

/// The tasks, and so the bits of the result, do not depend on the number of threads.
struct HostPlan {
  int tile_rows;
  Index task_rows, task_count;
  host::Workers workers;

  // In the workspace, after the planner's scratch.
  std::size_t rounded_offset, arrays_offset, workers_offset;
};

template <class Real>
struct HostComponent {
  using Op = OrthogonalizeProblem;
  static constexpr const char* requirement = "a workspace_cap that holds one tile of Q and X";

  /// The current tile and the prefetched one take half of a 512 KiB L2 cache.
  static constexpr Index tile_bytes = 128 << 10;
  static constexpr Index min_tile_rows = 96, max_tile_rows = 768;
  static constexpr Index min_task_rows = 3072, max_task_count = 256;

  HostKernels<Real> kernels;

  std::optional<HostPlan> make_plan(const BasicCall<Op>& call) const {
    const PanelBounds bounds(call.problem);
    const Index row_count = std::max<Index>(call.problem.x.rows, 1);
    const Index row_bytes = std::max(bounds.depth + bounds.width, 1) * Index{sizeof(Real)};
    const Index tile_rows =
        std::min(std::clamp(tile_bytes / row_bytes / row_granularity * row_granularity,
                            min_tile_rows, max_tile_rows),
                 detail::round_up(row_count, row_granularity));
    const auto max_count_in_cap =
        static_cast<Index>(call.workspace_cap / 4 / (bounds.get_product_bytes() + 1));
    const Index task_limit = std::clamp<Index>(max_count_in_cap, 1, max_task_count);

    HostPlan plan{};
    plan.tile_rows = static_cast<int>(tile_rows);
    plan.task_rows = detail::round_up(
        std::max(detail::ceil_div(row_count, task_limit), +min_task_rows), tile_rows);
    plan.task_count = detail::ceil_div(row_count, plan.task_rows);
    plan.rounded_offset = planning_scratch_bytes;
    plan.arrays_offset = detail::round_up(
        plan.rounded_offset + sizeof(Real) * (max_width * max_width + bounds.depth * bounds.width),
        64);
    plan.workers_offset = detail::round_up(plan.arrays_offset + IterationArrays::get_bytes(bounds) +
                                               plan.task_count * bounds.get_product_bytes(),
                                           64);
    Context remaining = call;
    remaining.reserve_workspace(plan.workers_offset);
    const double cycles =
        host::estimate_streaming_cycles(static_cast<double>(row_count * row_bytes));
    plan.workers = host::fit_workers_to_cap(
        remaining,
        static_cast<int>(
            std::min<Index>(host::choose_thread_count(call.space, cycles), plan.task_count)),
        HostPass<Real>::get_scratch_bytes(bounds, plan.tile_rows, kernels.lane_count));
    if (plan.workers.count == 0 || plan.workers_offset > call.workspace_cap) return std::nullopt;
    return plan;
  }

  Plan describe(const BasicCall<Op>& call, const HostPlan& plan) const {
    const PanelBounds bounds(call.problem);
    return {.tile_m = plan.tile_rows,
            .tile_n = bounds.width,
            .tile_k = bounds.depth,
            .split_tiles = plan.task_count > 1 ? 1 : 0,
            .parts = static_cast<int>(plan.task_count),
            .workspace_bytes = plan.workers_offset + plan.workers.get_workspace_bytes()};
  }

  void run(const BasicCall<Op>& call, HostPlan plan) const {
    const Workspace workspace(call.space, describe(call, plan).workspace_bytes);
    char* const memory = workspace.data<char>();
    plan.workers.workspace = memory + plan.workers_offset;
    const IterationArrays arrays(memory + plan.arrays_offset, PanelBounds(call.problem));
    Real* const triangle = reinterpret_cast<Real*>(memory + plan.rounded_offset);
    Real* const coefficients = triangle + max_width * max_width;
    const host::ScopedSpeculation speculation;  // The first inner products may overflow.

    for_each_panel<Real>(call.problem, [&](const Panel<Real>& panel) {
      const int width = panel.get_width();
      PassControl control;
      for (int pass = 0; pass < control.pass_count; ++pass) {
        if (width > 0) {
          run_pass(call, plan,
                   {kernels, panel, pass, control, coefficients, triangle, plan.tile_rows},
                   arrays.products);
        }
        if (!control.computes_products(pass)) break;
        plan_next_pass(SingleThread(), panel, arrays, pass, memory);
        control = arrays.iteration->control;
        std::copy_n(arrays.coefficients, panel.get_depth() * width, coefficients);
        for (int i = 0; i < width; ++i) {
          std::copy_n(arrays.iteration->triangle + i * max_width, width, triangle + i * max_width);
        }
      }
    });
  }

 private:
  static void run_pass(const BasicCall<Op>& call, const HostPlan& plan, const HostPass<Real>& pass,
                       double* products) {
    static const std::string& label = *new std::string("inlay::orthogonalize");
    const Index count = pass.panel.get_product_count();
    const auto run_task = [&](Index index, char* scratch) {
      const Index task = pass.is_reversed() ? plan.task_count - 1 - index : index;
      const Index first_row = task * plan.task_rows;
      pass.run(first_row, std::min(first_row + plan.task_rows, pass.panel.x.rows),
               products + task * count, scratch);
    };
    host::for_each_task(label, call.space, plan.workers, plan.task_count, 1, run_task);
    if (!pass.control.computes_products(pass.pass)) return;

    // Pairwise, for an error that does not grow with the number of tasks.
    for (Index step = 1; step < plan.task_count; step *= 2) {
      for (Index task = 0; task + step < plan.task_count; task += 2 * step) {
        double* const sums = products + task * count;
        for (Index e = 0; e < count; ++e) sums[e] += sums[step * count + e];
      }
    }
    if (RowDistribution* const distribution = call.problem.distribution) {
      distribution->sum({products, static_cast<std::size_t>(count)});
    }
  }
};

}  // namespace
}  // namespace inlay::orthogonalization

void inlay::RoutineTraits<inlay::OrthogonalizeProblem>::add_host_components(Registry& registry) {
  using namespace orthogonalization;
  for_each_simd_target([&]<class Isa>(const char* name, int rank, const Needs& needs) {
    const auto add = [&]<class Real>(Real /*zero*/, Type type) {
      registry.add(PlannedComponent<HostComponent<Real>>{
          {detail::text(family, '.', type, '.', name), rank, needs},
          {HostKernelTable<Isa, Real>::kernels}});
    };
    for (const Type type : {Type::f32, Type::c32}) add(float(), type);
    for (const Type type : {Type::f64, Type::c64}) add(double(), type);
  });
}
