// Plans the host trsm and trmm: SIMD kernels on the diagonal blocks, and GEMM for the rest.

#include <optional>

#include "routines/triangular/host/kernels.hpp"
#include "routines/triangular/host/scratch.hpp"
#include "routines/triangular/recursion.hpp"
#include "routines/triangular/routine_traits.hpp"
#include "runtime/deep_stack.hpp"
#include "runtime/host_threads.hpp"
#include "runtime/simd_targets.hpp"

namespace inlay {
namespace triangular {
namespace {

using detail::ceil_div;
using detail::round_up;

constexpr Index line_bytes = 64;

/// A group of columns of b stays in L1. A longer group reads longer runs of a tall b; the short one
/// fits on the stack.
constexpr Index max_group_bytes = 4096;
constexpr Index max_tall_group_bytes = 16384;
constexpr Index min_tall_columns = 256;

/// The column kernel reads the triangle once for each column, which it holds on the stack.
constexpr int max_column_count = 3;
constexpr Index max_column_bytes = 4096;

/// The panel kernel is faster than GEMM with its packing, as long as every thread's copy of the
/// triangle, of 2 MiB at most, stays in L3 and is used for enough columns.
constexpr Index max_leaf_order = 512;
constexpr Index max_narrow_leaf_order = 256;
constexpr Index max_unpacked_bytes = 81920;

/// Only the order of the leaves and the choice of kernel affect the result, and neither depends on
/// the number of threads.
struct HostPlan {
  Index leaf_order = 0;
  bool uses_column_kernel = false;
  PanelScratch layout{};
  Index scratch_bytes = 0;
};

LowerBlock make_lower_block(const TriangularProblem& problem) {
  const Matrix &a = problem.a, &b = problem.b;
  const auto element_bytes = static_cast<Index>(size_of(b.type));
  const Index step = is_lower(problem.part) ? element_bytes : -element_bytes;
  const Index origin = is_lower(problem.part) ? 0 : (b.rows - 1) * element_bytes;
  return {static_cast<const char*>(a.data) + origin * (a.row_stride + a.col_stride),
          a.row_stride * step,
          a.col_stride * step,
          static_cast<char*>(b.data) + origin * b.row_stride,
          b.row_stride * step,
          b.col_stride * element_bytes,
          b.rows,
          b.cols,
          {problem.alpha.real, problem.alpha.imag},
          problem.is_solve(),
          has_unit_diagonal(problem.part),
          a.conjugate};
}

[[gnu::always_inline]] inline HostPlan plan_panels(const TriangularProblem& problem,
                                                   const HostKernels& kernels, Index leaf_order,
                                                   bool may_use_workspace) {
  const auto element_bytes = static_cast<Index>(size_of(problem.b.type));
  const Index order = detail::min(leaf_order, problem.get_order());
  const Index panel_bytes = order * kernels.panel_columns * element_bytes;
  HostPlan plan{leaf_order};
  plan.layout.buffer_offset = round_up(
      order * 3 * (is_complex(problem.b.type) ? element_bytes / 2 : element_bytes), line_bytes);
  const bool is_tall = problem.b.cols >= min_tall_columns;
  const Index group_bytes = is_tall && may_use_workspace ? max_tall_group_bytes : max_group_bytes;
  const Index panel_count = detail::max<Index>(group_bytes / panel_bytes, 1);
  plan.layout.group_columns = panel_count * kernels.panel_columns;
  plan.scratch_bytes = plan.layout.buffer_offset + panel_count * panel_bytes;

  // A large triangle that is read many times is packed, against conflict and TLB misses.
  const Index padded_order = round_up(order, kernels.tile_rows);
  const Index packed_bytes = padded_order * (padded_order + kernels.tile_rows) / 2 * element_bytes;
  if (packed_bytes > max_unpacked_bytes && problem.b.cols > 4 * kernels.panel_columns) {
    plan.layout.packed_offset = round_up(plan.scratch_bytes, line_bytes);
    plan.scratch_bytes = plan.layout.packed_offset + packed_bytes;
  } else if (is_tall && order <= max_tall_order && !is_complex(problem.b.type)) {
    plan.layout.broadcast_offset = round_up(plan.scratch_bytes, line_bytes);
    plan.scratch_bytes = plan.layout.broadcast_offset +
                         padded_order * (padded_order + 1) / 2 * kernels.lanes * element_bytes;
  }
  return plan;
}

/// `workspace_cap` bounds one thread's scratch, unless that fits on the stack.
[[gnu::always_inline]] inline HostPlan make_host_plan(const TriangularProblem& problem,
                                                      const HostKernels& kernels,
                                                      std::size_t workspace_cap) {
  const auto element_bytes = static_cast<Index>(size_of(problem.b.type));
  const Matrix& a = problem.a;
  if (problem.b.cols <= detail::min(ceil_div(kernels.lanes, 2), max_column_count) &&
      (a.row_stride == 1 || a.col_stride == 1)) {
    const Index leaf_order = max_column_bytes / element_bytes;
    return {leaf_order, true, {}, leaf_order * element_bytes};
  }
  const Index max_order = problem.b.cols < min_tall_columns ? max_narrow_leaf_order
                          : element_bytes == 4              ? 2 * max_leaf_order
                                                            : max_leaf_order;
  for (Index leaf_order = max_order;; leaf_order /= 2) {
    const HostPlan plan = plan_panels(problem, kernels, leaf_order, leaf_order == max_order);
    if (host::Workers{1, static_cast<std::size_t>(plan.scratch_bytes)}.get_workspace_bytes() <=
        workspace_cap) {
      return plan;
    }
  }
}

int choose_leaf_threads(const Space& space, const TriangularProblem& problem,
                        const HostKernels& kernels, Index order) {
  const Matrix& b = problem.b;
  constexpr Index transpose_cycles = 8;
  const Index vector_count = order * b.cols >> __builtin_ctz(kernels.lanes);
  const Index vector_cycles =
      get_component_count(b.type) * (order / 3 + 4) + (b.col_stride == 1 ? 0 : transpose_cycles);
  constexpr double cycles_per_byte = 2 * host::estimate_streaming_cycles(1);  // read and written
  const double cycles = static_cast<double>(vector_count * vector_cycles) +
                        cycles_per_byte * static_cast<double>(order * b.cols * size_of(b.type));
  const int thread_count = host::choose_thread_count(space, cycles);
  if (thread_count == 1) return 1;
  return static_cast<int>(
      detail::min<Index>(thread_count, ceil_div(b.cols, kernels.panel_columns)));
}

/// Divides columns into one long task for each thread, and then short tasks for the rest.
struct ColumnTasks {
  Index long_count, long_width, short_width;

  Index get_first_column(Index task) const {
    const Index short_count = detail::max<Index>(task - long_count, 0);
    return (task - short_count) * long_width + short_count * short_width;
  }

  Index count_tasks(Index column_count) const {
    const Index remainder = column_count - long_count * long_width;
    return remainder > 0 ? long_count + ceil_div(remainder, short_width)
                         : ceil_div(column_count, long_width);
  }
};

/// A panel of a packed triangle takes long enough to be a task, so a quarter of the columns goes to
/// whichever threads finish first.
ColumnTasks divide_columns(Index column_count, const HostKernels& kernels, const HostPlan& plan,
                           int thread_count) {
  const Index share = ceil_div(column_count, thread_count), panel = kernels.panel_columns;
  if (plan.layout.packed_offset == 0 || share < 4 * panel)
    return {thread_count, round_up(share, 2 * kernels.lanes), panel};
  return {thread_count, share * 3 / 4 / (2 * panel) * 2 * panel,
          ceil_div(share, 32 * panel) * panel};
}

void run_leaf(const Space& space, const TriangularProblem& problem, const HostKernels& kernels,
              const HostPlan& plan, const host::Workers& workers) {
  static const std::string& label = *new std::string("inlay::triangular");
  const LowerBlock block = make_lower_block(problem);
  const auto run_block = [&](const LowerBlock& part, const PanelScratch& layout, char* scratch) {
    plan.uses_column_kernel ? kernels.run_columns(part, scratch)
                            : kernels.run_panels(part, layout, scratch);
  };
  if (workers.count == 1) {
    return host::for_each_task(label, space, workers, 1, 1, [&](Index /*task*/, char* scratch) {
      run_block(block, plan.layout, scratch);
    });
  }
  const ColumnTasks tasks = divide_columns(block.column_count, kernels, plan, workers.count);
  const auto run_task = [&](Index task, char* scratch) {
    const Index first = tasks.get_first_column(task);
    LowerBlock part = block;
    part.b += first * block.b_col_stride;
    part.column_count = detail::min(tasks.get_first_column(task + 1), block.column_count) - first;
    // Every worker starts with a long task.
    PanelScratch layout = plan.layout;
    layout.is_packed = task >= tasks.long_count;
    run_block(part, layout, scratch);
  };
  host::for_each_task(label, space, workers, tasks.count_tasks(block.column_count), 1, run_task);
}

void run_on_host(const BasicCall<TriangularProblem>& call, const HostKernels& kernels) {
  const TriangularProblem& problem = call.problem;
  if (problem.alpha.is(0)) return set_output_to_zero(call, problem);

  // GEMM gets the other half of the cap, whatever the number of threads.
  Context context = call;
  context.reserve_workspace(call.workspace_cap / 2);
  HostPlan plan = make_host_plan(problem, kernels, call.workspace_cap / 2);
  const int thread_count = choose_leaf_threads(call.space, problem, kernels,
                                               detail::min(plan.leaf_order, problem.get_order()));
  host::Workers workers = host::fit_workers_to_cap(context, thread_count, plan.scratch_bytes);
  std::optional<Workspace> workspace;
  if (!try_acquire_scratch(workspace, call.space, workers)) {
    plan = make_host_plan(problem, kernels, 0);
    workers = {thread_count, static_cast<std::size_t>(plan.scratch_bytes)};
  }
  const host::DeepStackScope deep_stack;
  if (problem.get_order() <= plan.leaf_order)
    return run_leaf(call.space, problem, kernels, plan, workers);
  run_recursively(context, problem, plan.leaf_order, [&](const TriangularProblem& leaf) {
    run_leaf(call.space, leaf, kernels, plan, workers);
  });
}

}  // namespace
}  // namespace triangular

void RoutineTraits<TriangularProblem>::add_host_components(Registry& registry) {
  for_each_simd_target([&]<class Isa>(const char* name, int rank, const Needs& needs) {
    for (const Type type : types) {
      const auto* kernels = &triangular::get_host_kernels<Isa>(static_cast<int>(type));
      registry.add<TriangularProblem>({detail::text(family, '.', type, '.', name), rank, needs,
                                       [kernels](const BasicCall<TriangularProblem>& call) {
                                         triangular::run_on_host(call, *kernels);
                                       }});
    }
  });
}

}  // namespace inlay
