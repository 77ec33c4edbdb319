#pragma once

#include "inlay/arch/spin_wait.hpp"
#include "routines/qr/gpu/executor.hpp"
#include "routines/qr/gpu/row_pass.hpp"

namespace inlay::qr {

/// All passes over a panel in one launch, so that the device decides how many there are.
///
/// Teams take tasks from a ticket counter, pass after pass, and so wait only for tasks that have
/// started. The last team to finish a pass analyzes its Gram matrix, and releases the next pass.
template <class T>
struct PanelKernel {
  /// One team takes all the scratch of an AMD compute unit.
  static constexpr int teams_per_unit =
      sizeof(T) == 16 || detail::gpu_backend == Backend::hip ? 1 : 2;

  Panel<T> panel;
  PanelPlan plan;
  T* partials;
  unsigned* counters;

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    char* const scratch = allocate_scratch(team, plan.scratch_bytes);
    char* const storage = scratch + header_bytes;
    INLAY_NO_UNROLL
    while (true) {
      const Task task = acquire_task(team, *reinterpret_cast<Task*>(scratch));
      if (task.index < 0) break;
      if (task.pass > 0 || plan.is_fused) {
        const Index first = task.index * plan.task_rows;
        RowPass<Team, T>(team, panel, plan, reinterpret_cast<T*>(storage))
            .run(task.is_final ? detail::max<Index>(first, panel.width) : first,
                 detail::min(first + plan.task_rows, panel.a.rows), task.pass > 0,
                 task.is_final ? nullptr : get_partial(task.index));
        if (task.is_final || !reduce_partials(team, task.index)) continue;
      }
      const TeamExecutor<Team, T> executor{
          team, 5, reinterpret_cast<typename Elimination<T>::Scratch*>(storage)};
      const bool is_complete = analyze_gram(executor, panel, task.pass);
      arch::Of<Team>::wait_for_stores();
      barrier(team);
      if (thread_index(team) == 0) {
        arch::Of<Team>::release_add(counters + progress, is_complete ? complete_flag + 1 : 1);
      }
      if (is_complete && !plan.is_fused) break;
    }
    if (last_to_arrive(team, counters + exits, team.league_size()) && thread_index(team) == 0) {
      counters[tickets] = counters[progress] = 0;
    }
  }

 private:
  // Indices of counters. The one that teams poll has a cache line of its own.
  static constexpr int progress = 0, tickets = 32, exits = 33, root = 34, first_group = 35;

  /// Added to the number of analyzed passes after the last.
  static constexpr unsigned complete_flag = 1U << 16;

  struct Task {
    int pass;
    int index;  ///< Negative if no task is left
    bool is_final;
  };

  template <class Team>
  INLAY_FUNCTION Task acquire_task(const Team& team, Task& shared) const {
    using Arch = arch::Of<Team>;
    if (thread_index(team) == 0) {
      // If herk has computed the first Gram matrix, the first pass is one task.
      const int ticket = static_cast<int>(Arch::count(counters + tickets)) +
                         (plan.is_fused ? 0 : plan.task_count - 1);
      const int pass = ticket / plan.task_count;
      bool is_final = false, has_work = true;
      if (pass > 0) {
        arch::wait_until_reached(team, counters + progress, pass);
        is_final = arch::has_reached(team, counters + progress, complete_flag);
        // The last solve is the pass after the last analysis.
        has_work = !is_final || (plan.is_fused && arch::has_reached(team, counters + progress,
                                                                    complete_flag + pass));
      }
      shared = {pass, has_work ? ticket % plan.task_count : -1, is_final};
    }
    barrier(team);
    const Task task = shared;
    barrier(team);
    return task;
  }

  INLAY_FUNCTION T* get_partial(int index) const {
    return partials + index * get_partial_size(panel.width);
  }

  /// Adds the partial Gram matrices in a fixed order. True in the team that stores the result.
  template <class Team>
  INLAY_FUNCTION bool reduce_partials(const Team& team, int task) const {
    const int group = task / reduction_fan_in;
    const int group_count = detail::ceil_div(plan.task_count, reduction_fan_in);
    int first = group * reduction_fan_in;
    int count = detail::min(+reduction_fan_in, plan.task_count - first);
    unsigned* counter = counters + first_group + group;
    INLAY_NO_UNROLL
    for (bool is_root = group_count == 1;; is_root = true) {
      if (!last_to_arrive(team, counter, count)) return false;
      INLAY_NO_UNROLL
      for (int e = get_opaque_thread_index(team); e < get_partial_size(panel.width);
           e += team_size) {
        const T sum = add_partials(get_partial(first) + e, count);
        if (is_root) {
          store_gram_element(e, sum);
        } else {
          get_partial(plan.task_count + group)[e] = sum;
        }
      }
      if (is_root) break;
      first = plan.task_count;
      count = group_count;
      counter = counters + root;
    }
    barrier(team);
    return true;
  }

  INLAY_FUNCTION T add_partials(const T* source, int count) const {
    const int stride = get_partial_size(panel.width);
    T sum = T();
    INLAY_NO_UNROLL
    for (int first = 0; first < count; first += reduction_fan_in) {
      T values[reduction_fan_in] = {};
      INLAY_UNROLL
      for (int u = 0; u < reduction_fan_in; ++u) {
        if (first + u < count) values[u] = source[(first + u) * stride];
      }
      INLAY_UNROLL
      for (int u = 0; u < reduction_fan_in; ++u) sum += values[u];
    }
    return sum;
  }

  INLAY_FUNCTION void store_gram_element(int e, const T& value) const {
    const GramBlock block(e / (gram_block * gram_block), panel.width);
    const int i = block.row + e % gram_block * block.stride;
    const int j = block.col + e / gram_block % gram_block * block.stride;
    if (i >= panel.width || j >= panel.width) return;
    if (i <= j) {
      panel.gram[panel.get_index(i, j)] = value;
    } else if (block.row != block.col) {
      panel.gram[panel.get_index(j, i)] = get_conjugate(value);
    }
  }
};

}  // namespace inlay::qr
