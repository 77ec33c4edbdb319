#include "routines/mixed_gemm/host/gemv.hpp"

#include <algorithm>

#include "inlay/workspace.hpp"
#include "routines/mixed_gemm/elements.hpp"
#include "runtime/host_threads.hpp"

namespace inlay::host {
namespace {

/// The problem with a column for its output.
MixedProblem to_column_output(MixedProblem problem) {
  if (problem.n() == 1) return problem;
  const Matrix vector = problem.a.transposed();
  problem.a = problem.b.transposed();
  problem.b = vector;
  problem.c = problem.c.transposed();
  return problem;
}

/// A thread's scratch holds a block of x, its sums, and the total of the blocks.
std::size_t get_gemv_scratch_bytes(const Plan& plan) {
  return sizeof(double) * (plan.tile_k + 2 * plan.tile_m);
}

std::size_t get_gemv_partials_bytes(const Plan& plan) {
  return detail::round_up(sizeof(double) * plan.split_tiles * plan.tile_m * plan.parts, 4096);
}

Workers choose_gemv_workers(const BasicCall<MixedProblem>& call, const Plan& plan) {
  const MixedProblem& problem = call.problem;
  const double bytes = sizeof(float) * static_cast<double>(problem.m() * problem.n() * problem.k());
  Context context = call;
  context.reserve_workspace(get_gemv_partials_bytes(plan));
  return fit_workers_to_cap(context,
                            choose_thread_count(call.space, estimate_streaming_cycles(bytes)),
                            get_gemv_scratch_bytes(plan));
}

}  // namespace

std::optional<Plan> WideningGemvKernel::make_plan(const BasicCall<Op>& call) {
  const MixedProblem problem = to_column_output(call.problem);
  const Matrix& a = problem.a;
  const Index m = problem.m(), k = problem.k();
  const bool is_row_major = a.row_major();
  if (problem.n() > 1 || k == 0 || (is_row_major ? a.col_stride : a.row_stride) != 1) {
    return std::nullopt;
  }
  // Contiguous runs of 8 KiB, for the hardware prefetcher.
  constexpr Index run_length = 2048, target_task_count = 64, min_part_size = 1 << 15;
  Plan plan{.tile_m = detail::min(m, is_row_major ? 256 : run_length),
            .tile_n = 1,
            .tile_k = detail::min(k, is_row_major ? run_length : 512)};
  const Index tile_count = detail::ceil_div(m, plan.tile_m);
  plan.parts = static_cast<int>(detail::max<Index>(
      1, std::min({target_task_count / tile_count, k * plan.tile_m / min_part_size,
                   k / (is_row_major ? run_length : 128)})));
  plan.split_tiles = plan.parts > 1 ? tile_count : 0;
  const Workers workers = choose_gemv_workers(call, plan);
  plan.workspace_bytes = get_gemv_partials_bytes(plan) + workers.get_workspace_bytes();
  if (workers.count == 0 || plan.workspace_bytes > call.workspace_cap) return std::nullopt;
  return plan;
}

void WideningGemvKernel::run(const BasicCall<Op>& call, const Plan& plan) const {
  static const std::string& label = *new std::string("inlay::gemv mixed");
  const MixedProblem problem = to_column_output(call.problem);
  const auto a = problem.a.as<const float>(), x = problem.b.as<const float>();
  const GemvKernel multiply = a.row_major() ? kernels.row_major_gemv : kernels.column_major_gemv;
  const kernels::MixedEpilogue<double> epilogue(SplitMatrix::of(problem.c), problem.alpha,
                                                problem.beta);
  Workers workers = choose_gemv_workers(call, plan);
  std::optional<Workspace> partials;
  if (plan.parts > 1) {
    workers.workspace = partials.emplace(call.space, plan.workspace_bytes).data<char>() +
                        get_gemv_partials_bytes(plan);
  }

  const Index part_depth = detail::ceil_div(a.cols, plan.parts);
  const auto task = [&](Index index, char* scratch) {
    const Index tile = index / plan.parts, row = tile * plan.tile_m;
    const Index rows = detail::min(plan.tile_m, a.rows - row);
    auto* const sums = reinterpret_cast<double*>(scratch);
    double* const total = sums + plan.tile_m;
    double* const wide_x = total + plan.tile_m;
    const auto add_to_total = [&](const double* addend) {
      for (Index i = 0; i < rows; ++i) total[i] += addend[i];
    };

    const Index first = index % plan.parts * part_depth;
    const Index end = detail::min(first + part_depth, a.cols);
    for (Index l = first; l < end; l += plan.tile_k) {
      const Index depth = detail::min(plan.tile_k, end - l);
      for (Index e = 0; e < depth; ++e) wide_x[e] = x(l + e, 0);
      multiply({&a(row, l), a.row_major() ? a.row_stride : a.col_stride, rows, depth, wide_x,
                l == first ? total : sums});
      if (l > first) add_to_total(sums);
    }
    if (partials) {
      double* const slots = partials->data<double>() + tile * plan.parts * plan.tile_m;
      std::copy_n(total, rows, slots + index % plan.parts * plan.tile_m);
      if (!last_task_to_arrive(partials->counters() + tile, plan.parts)) return;
      std::copy_n(slots, rows, total);
      for (int part = 1; part < plan.parts; ++part) add_to_total(slots + part * plan.tile_m);
    }
    for (Index i = 0; i < rows; ++i) epilogue.store(row + i, 0, total[i]);
  };
  const Index task_count = detail::ceil_div(a.rows, plan.tile_m) * plan.parts;
  for_each_task(label, call.space, workers, task_count, detail::ceil_div(task_count, workers.count),
                task);
}

}  // namespace inlay::host
