#include "routines/gemm/host/gemm.hpp"

#include <optional>
#include <utility>

#include "inlay/error.hpp"
#include "inlay/workspace.hpp"
#include "routines/gemm/collective_arguments.hpp"
#include "routines/gemm/host/params.hpp"
#include "routines/gemm/host/publish.hpp"
#include "routines/gemm/host/scalar.hpp"
#include "routines/gemm/host/small.hpp"
#include "routines/gemm/host/tile.hpp"
#include "runtime/host_threads.hpp"

namespace inlay::host {
namespace {

template <class Real>
void add_columns(Index rows, Index cols, Index stride, char* total, const char* addend) {
  for (Index j = 0; j < cols; ++j, total += stride, addend += stride) {
    for (Index i = 0; i < rows; ++i) {
      reinterpret_cast<Real*>(total)[i] += reinterpret_cast<const Real*>(addend)[i];
    }
  }
}

/// Adds the partial sums of a tile at `addend` to those at `total`.
void add_sums(const KernelSet& set, const Blocking& blocking, const Tile& tile, char* total,
              const char* addend) {
  const auto add =
      set.element_bytes == 4 * set.component_count ? add_columns<float> : add_columns<double>;
  if (tile.part == Part::full) {
    return add(tile.rows * set.component_count, tile.cols, blocking.sums_stride, total, addend);
  }
  for (Index j = 0; j < tile.cols; ++j) {
    const auto [first, end] = tile.get_stored_rows(j);
    const Index offset = first * set.element_bytes + j * blocking.sums_stride;
    add((end - first) * set.component_count, 1, 0, total + offset, addend + offset);
  }
}

/// `multiply_tile`, with a separate partial sum for each segment of k.
void multiply_segments(const Problem& problem, const KernelSet& set, const Blocking& blocking,
                       const Tile& tile, char* scratch, char* sums) {
  const Index max_depth = blocking.get_segment_depth();
  Tile segment = tile;
  segment.depth = detail::min(max_depth, tile.depth);
  multiply_tile(problem, set, blocking, segment, scratch, sums);
  for (Index done = max_depth; done < tile.depth; done += max_depth) {
    segment.first_k = tile.first_k + done;
    segment.depth = detail::min(max_depth, tile.depth - done);
    multiply_tile(problem, set, blocking, segment, scratch, scratch + blocking.segment_offset);
    add_sums(set, blocking, tile, sums, scratch + blocking.segment_offset);
  }
}

/// Reduces a tile's split-K parts in order, into the first, and stores the result in C.
template <class Result>
void store_sums(const Problem& problem, const KernelSet& set, const Blocking& blocking,
                const Tile& tile, char* sums) {
  using T = kernels::SumOf<Result>;
  for (int part = 1; part < blocking.plan.parts; ++part) {
    add_sums(set, blocking, tile, sums, sums + part * blocking.sums_bytes);
  }
  if (const BatchOperand c(problem.c, sizeof(Result)); sizeof(Result) == 2 && c.row_stride == 2) {
    const MicrokernelParams scaling = make_params(problem);
    char* const c_tile = const_cast<char*>(c.item(tile.item).data) + tile.row * c.row_stride;
    for (Index j = 0; j < tile.cols; ++j) {
      set.narrow(scaling, sums + j * blocking.sums_stride, c_tile + (tile.col + j) * c.col_stride,
                 tile.rows);
    }
    return;
  }
  // Blocking the rows keeps the lines of C in cache in either layout.
  constexpr Index row_block = 32;
  const auto epilogue = make_item_epilogue<Result, T>(problem, tile.item);
  for (Index first = 0; first < tile.rows; first += row_block) {
    for (Index j = 0; j < tile.cols; ++j) {
      const T* const column = reinterpret_cast<const T*>(sums + j * blocking.sums_stride);
      const RowRange stored = tile.get_stored_rows(j);
      const Index end = detail::min(first + row_block, stored.end);
      for (Index i = detail::max(first, stored.first); i < end; ++i) {
        store_sum(epilogue, tile.row + i, tile.col + j, column[i]);
      }
    }
  }
}

void run_tiles(const Space& space, const Problem& problem, const KernelSet& kernels,
               const Blocking& blocking) {
  static const std::string& label = *new std::string("inlay::gemm");
  const Plan& plan = blocking.plan;
  std::optional<Workspace> partials;
  Workers workers = blocking.workers;
  if (plan.parts > 1) {
    workers.workspace =
        partials.emplace(space, plan.workspace_bytes).data<char>() + blocking.partials_bytes;
  }

  const kernels::TileScheduler scheduler = kernels::make_tile_scheduler(problem, plan);
  // Assign split-K parts, tall tiles and small batch items that are adjacent in memory to one
  // thread.
  const Index task_count = scheduler.get_team_count();
  const Index tasks_per_thread = detail::ceil_div(task_count, workers.count);
  const Index grain = partials || blocking.has_tall_tiles() ? tasks_per_thread
                      : problem.batch() > 1                 ? detail::ceil_div(tasks_per_thread, 16)
                                                            : 1;
  const auto task = [&](Index task_index, char* scratch) {
    if (blocking.has_tall_tiles()) {
      const Index first = task_index / grain * grain;
      task_index = first + detail::min(first + grain, task_count) - 1 - task_index;
    }
    const kernels::Assignment work = scheduler.get_assignment(static_cast<int>(task_index));
    const Index row = work.tile_row * plan.tile_m;
    const Index col = work.tile_col * plan.tile_n;
    const Tile tile{row,
                    col,
                    work.first_k,
                    detail::min(plan.tile_m, problem.m() - row),
                    detail::min(plan.tile_n, problem.n() - col),
                    work.depth,
                    work.batch_index,
                    row == col ? problem.part : Part::full};
    char* const sums = partials ? partials->data<char>() + work.first_slot * blocking.sums_bytes
                                : scratch + blocking.sums_offset;
    multiply_segments(problem, kernels, blocking, tile, scratch,
                      sums + work.split_index * blocking.sums_bytes);
    if (partials && !last_task_to_arrive(partials->counters() + work.first_slot / work.split_count,
                                         work.split_count)) {
      return;
    }
    if (!blocking.stores_c) {
      with_type(problem.c.type, [&](auto zero) {
        store_sums<decltype(zero)>(problem, kernels, blocking, tile, sums);
      });
    }
    publish_from_host(problem, work.launch_index);
  };
  for_each_task(label, space, workers, task_count, grain, task);
}

[[gnu::noinline]] void run_blocked_gemm(const Call& call, const KernelSet& kernels,
                                        const KernelChoice& choice) {
  const Blocking blocking = choose_blocking(call, kernels, choice);
  if (const Plan& plan = blocking.plan; plan.split_tiles > Workspace::counter_count) {
    detail::fail(call.problem.caller, ": split = ", plan.parts, " on ", plan.split_tiles,
                 " tiles needs ", plan.split_tiles, " counters; the maximum is ",
                 Workspace::counter_count);
  }
  if (blocking.transposed)
    return run_tiles(call.space, call.problem.transposed(), kernels, blocking);
  run_tiles(call.space, call.problem, kernels, blocking);
}

}  // namespace

Plan plan_gemm(const Call& call, const KernelSet& kernels) {
  const Problem& problem = call.problem;
  if (const auto plan = plan_interleaved_gemm(call, kernels)) return *plan;
  const KernelChoice choice = choose_kernel(problem, kernels);
  const auto small_plan = problem.batch() > 1 ? plan_small_batch(call, kernels)
                                              : plan_small_gemm(call, kernels, choice);
  if (small_plan) return *small_plan;
  Blocking blocking = choose_blocking(call, kernels, choice);
  if (blocking.transposed) std::swap(blocking.plan.tile_m, blocking.plan.tile_n);
  return blocking.plan;
}

void gemm(const Call& call, const KernelSet& kernels) {
  const Problem& problem = call.problem;
  if (problem.batch() > 1 &&
      (try_interleaved_gemm(call, kernels) || try_small_batch(call, kernels)))
    return;
  const KernelChoice choice = choose_kernel(problem, kernels);
  if (problem.batch() > 1 || !try_small_gemm(call, kernels, choice))
    run_blocked_gemm(call, kernels, choice);
}

}  // namespace inlay::host
