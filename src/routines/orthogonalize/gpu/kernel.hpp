#pragma once

#include "inlay/arch/spin_wait.hpp"
#include "inlay/collective/reduce/combine.hpp"
#include "inlay/team/shared_array.hpp"
#include "inlay/team/wave.hpp"
#include "routines/orthogonalize/gpu/plan.hpp"
#include "routines/orthogonalize/gpu/tile.hpp"
#include "routines/orthogonalize/plan_pass.hpp"

namespace inlay::orthogonalization {

enum class LaunchMode : std::uint8_t {
  all_passes,
  pass_only,  ///< For `single_pass`
  plan_only,  ///< After `single_pass`, with one team
};

/// The number of passes is known only on the device, so one launch runs them all. A team draws a
/// ticket for the next part of a pass, and waits until that pass is planned. It waits only for
/// lower tickets, whose teams are running, so the teams need not all be resident.
template <class Real, class Pass>
struct PassKernel {
  static constexpr int fan_in_bits = 4;

  // Indices of counters, in separate cache lines.
  static constexpr int tickets = 0, planned_passes = 32, exits = 64, tree_nodes = 96;

  struct Assignment {
    int pass, part;
    PassControl control;
  };
  using SharedAssignment = SharedArray<Assignment, 1>;

  static std::size_t get_scratch_bytes(const GpuPlan& plan) {
    return scratch_size<SharedAssignment>() + plan.scratch_bytes + 16;
  }

  Panel<Real> panel;
  GpuPlan plan;
  IterationArrays arrays;
  unsigned* counters;
  int single_pass;
  LaunchMode mode;

  template <class Team>
  INLAY_FUNCTION void operator()([[maybe_unused]] const Team& team) const {
    if constexpr (Pass::is_compiled) {
      run(team);
    } else {
      arch::abort_not_compiled();
    }
  }

 private:
  template <class Team>
  struct Group {
    static constexpr int size = team_size;
    static_assert(size <= max_planning_threads);

    const Team& team;
    int rank;

    INLAY_FUNCTION void synchronize() const { barrier(team); }
  };

  template <class Team>
  INLAY_FUNCTION void run(const Team& team) const {
    const SharedAssignment shared(team, ScratchIsSized());
    char* const scratch = static_cast<char*>(arch::Of<Team>::assume_in_scratch(
        team.team_scratch(0).get_shmem_aligned(plan.scratch_bytes, 16)));
    const bool is_leader = thread_index(team) == 0;
    while (true) {
      if (is_leader) shared(0) = acquire_assignment(team);
      barrier(team);
      const Assignment work = wave_uniform(team, shared(0));
      bool has_products = mode == LaunchMode::plan_only;
      if (!has_products) {
        if (work.pass >= work.control.pass_count) break;
        const Index first_row = work.part * plan.team_rows;
        Pass::run(team, panel, plan, arrays, scratch,
                  {work.pass, work.control, first_row,
                   detail::min(first_row + plan.team_rows, panel.x.rows), get_slot(work.part)});
        has_products =
            work.control.computes_products(work.pass) && reduce_products(team, work.part);
        if (mode == LaunchMode::pass_only) return;
      }
      barrier(team);
      if (!has_products) continue;
      plan_after(team, work.pass, scratch);
      if (mode == LaunchMode::plan_only) return;
      arch::Of<Team>::wait_for_stores();
      barrier(team);
      if (is_leader) {
        // The last plan also releases the tickets beyond the last pass.
        const bool is_last = !arrays.iteration->control.computes_products(work.pass + 1);
        arch::Of<Team>::release_add(counters + planned_passes, is_last ? max_pass_count : 1);
      }
    }
    if (last_to_arrive(team, counters + exits, team.league_size()) && is_leader) {
      counters[tickets] = counters[planned_passes] = 0;
    }
  }

  template <class Team>
  INLAY_FUNCTION Assignment acquire_assignment(const Team& team) const {
    int pass = single_pass, part = team.league_rank();
    if (mode == LaunchMode::all_passes) {
      const auto ticket = static_cast<int>(arch::Of<Team>::count(counters + tickets));
      pass = ticket / plan.team_count;
      part = ticket % plan.team_count;
      if (pass > 0) arch::wait_until_reached(team, counters + planned_passes, pass);
    }
    return {pass, part, pass == 0 ? PassControl() : arrays.iteration->control};
  }

  /// The planner reads each product several times, so they go to scratch if they fit.
  template <class Team>
  INLAY_FUNCTION void plan_after(const Team& team, int pass, char* scratch) const {
    IterationArrays local = arrays;
    const int count = panel.get_product_count();
    if (planning_scratch_bytes + count * sizeof(double) <=
        static_cast<std::size_t>(plan.scratch_bytes)) {
      local.products = reinterpret_cast<double*>(scratch + planning_scratch_bytes);
      constexpr int batch_size = 4;
      for (int first = thread_index(team); first < count; first += batch_size * team_size) {
        double values[batch_size];
        INLAY_UNROLL
        for (int e = 0; e < batch_size; ++e) {
          values[e] = arrays.products[detail::min(first + e * team_size, count - 1)];
        }
        INLAY_UNROLL
        for (int e = 0; e < batch_size; ++e) {
          if (first + e * team_size < count) local.products[first + e * team_size] = values[e];
        }
      }
    }
    plan_next_pass<Pass::takes_complex>(Group<Team>{team, thread_index(team)}, panel, local, pass,
                                        scratch);
  }

  INLAY_FUNCTION double* get_slot(int index) const {
    return arrays.products + Index{index} * panel.get_product_count();
  }

  /// Returns true in the one team that has stored the total in slot 0.
  template <class Team>
  INLAY_FUNCTION bool reduce_products(const Team& team, int part) const {
    kernels::TreeReduction tree(part, plan.team_count, fan_in_bits, counters + tree_nodes);
    const int count = panel.get_product_count();
    while (!tree.at_root()) {
      if (!tree.arrive_at_parent(team)) return false;
      double* const sums = get_slot(tree.slot());
      const Index stride = Index{tree.stride()} * count;
      const int child_count = tree.children();
      for (int e = thread_index(team); e < count; e += team_size) {
        double values[1 << fan_in_bits];
        INLAY_UNROLL
        for (int child = 0; child < 1 << fan_in_bits; ++child) {
          values[child] = child < child_count ? sums[child * stride + e] : 0;
        }
        INLAY_UNROLL
        for (int node = (1 << fan_in_bits) - 1; node > 0; --node) {
          values[node & (node - 1)] += values[node];  // a binomial tree
        }
        sums[e] = values[0];
      }
    }
    return true;
  }
};

}  // namespace inlay::orthogonalization
