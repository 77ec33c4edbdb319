#include <optional>

#include "inlay/detail/launch_on.hpp"
#include "inlay/detail/type_dispatch.hpp"
#include "routines/triangular/gpu/dataflow.hpp"
#include "routines/triangular/gpu/inverse_kernel.hpp"
#include "routines/triangular/gpu/tall.hpp"
#include "routines/triangular/recursion.hpp"
#include "routines/triangular/routine_traits.hpp"
#include "runtime/fallback_report.hpp"

namespace inlay {
namespace triangular {
namespace {

using TriangularCall = BasicCall<TriangularProblem>;

/// The counters of the dataflow kernel, which one diagonal block does not need.
template <class Launcher, class T>
bool needs_counters(const TriangularProblem& problem) {
  return problem.get_order() > Dataflow<Launcher, T>::min_tile_rows;
}

template <class Launcher, class T>
void run_dataflow(const TriangularCall& call) {
  std::optional<Workspace> workspace;
  if (needs_counters<Launcher, T>(call.problem)) workspace.emplace(call.space, 0);
  Dataflow<Launcher, T>::run(call, call.problem, workspace ? workspace->counters() : nullptr);
}

/// From this order on, with many columns, GEMM's own kernels amortize the extra launches.
constexpr Index max_dataflow_leaf_order = 1024;
constexpr Index min_blocked_cols = 1024;

/// Needs neither workspace nor matrix instructions: without them its leaves are tall kernels.
template <class Launcher, class T>
void run_blocked(const TriangularCall& call, bool has_dataflow) {
  using DataflowLeaf = Dataflow<Launcher, T>;
  const TriangularProblem& problem = call.problem;
  if (problem.alpha.is(0)) return set_output_to_zero(call, problem);

  std::optional<Workspace> workspace;
  try {
    if (has_dataflow && needs_counters<Launcher, T>(problem)) workspace.emplace(call.space, 0);
  } catch (const WorkspaceUnavailable& error) {
    report_fallback("a triangular kernel runs with smaller blocks", error.what());
  }
  if (workspace) {
    const Index leaf_order = detail::min(
        problem.b.cols >= min_blocked_cols ? max_dataflow_leaf_order : DataflowLeaf::max_order,
        choose_split(problem.get_order(), DataflowLeaf::min_tile_rows));
    return run_recursively(call, problem, leaf_order, [&](const TriangularProblem& leaf) {
      DataflowLeaf::run(call, leaf, workspace->counters());
    });
  }
  run_recursively(call, problem, Tall<Launcher, T>::max_order,
                  [&](const TriangularProblem& leaf) { Tall<Launcher, T>::run(call, leaf); });
}

/// Whether a thread for each column fills the device.
bool has_many_columns(const TriangularCall& call) {
  return call.problem.b.cols >= Index{128} * call.device->compute_units;
}

Need need_max_order(Index max_order) {
  return need::that<TriangularProblem>(detail::text("a nonzero alpha and an order <= ", max_order),
                                       [max_order](const TriangularCall& call) {
                                         return !call.problem.alpha.is(0) &&
                                                call.problem.get_order() <= max_order;
                                       });
}

template <class Launcher, class T>
void add_components_of_type(Registry& registry) {
  const auto get_path = [](const char* name) {
    return detail::text("triangular.", type_of<T>, '.', name);
  };
  const Need gpu = need::backend != Backend::host;

  registry.add<TriangularProblem>(
      {.path = get_path("tall"),
       .rank = 300,
       .needs = {gpu, need_max_order(Tall<Launcher, T>::max_order)},
       .run = [](const TriangularCall& call) { Tall<Launcher, T>::run(call, call.problem); },
       .preferences = {need::that<TriangularProblem>(
           "an order <= 8, or 128 columns for each compute unit", [](const TriangularCall& call) {
             return call.problem.get_order() <= 8 || has_many_columns(call);
           })}});

  const Needs device_needs = Dataflow<Launcher, T>::get_needs();
  Needs needs = device_needs;
  needs.push_back(need_max_order(Dataflow<Launcher, T>::max_order));
  registry.add<TriangularProblem>(
      {.path = get_path("dataflow"),
       .rank = 200,
       .needs = needs,
       .run = &run_dataflow<Launcher, T>,
       .preferences = {need::that<TriangularProblem>("an order <= 1024, or fewer than 1024 columns",
                                                     [](const TriangularCall& call) {
                                                       return call.problem.get_order() <=
                                                                  max_dataflow_leaf_order ||
                                                              call.problem.b.cols <
                                                                  min_blocked_cols;
                                                     }),
                       need::that<TriangularProblem>(
                           "an order > 48, or fewer than 128 columns for each compute unit",
                           [](const TriangularCall& call) {
                             return call.problem.get_order() > 48 || !has_many_columns(call);
                           })}});

  registry.add<TriangularProblem>(
      {get_path("blocked"), 100, {gpu}, [device_needs](const TriangularCall& call) {
         run_blocked<Launcher, T>(call, find_unmet(device_needs, call) == nullptr);
       }});
}

template <class Launcher, class T>
void run_trtri(const BasicCall<TrtriProblem>& call) {
  using Kernel = InverseKernel<T>;
  invert_recursively(call, call.problem, Kernel::max_order, [&](const TrtriProblem& leaf) {
    Launcher::template launch<Kernel::threads, 1, 1>(
        "inlay::trtri", call.space, 1, Kernel::scratch_bytes,
        Kernel{get_lower_triangle<T>(leaf.a, leaf.part), has_unit_diagonal(leaf.part)});
  });
}

}  // namespace
}  // namespace triangular

template <class Launcher>
void RoutineTraits<TriangularProblem>::add_gpu_components(Registry& registry) {
  for_each_blas_type(
      [&]<class T>(T /*zero*/) { triangular::add_components_of_type<Launcher, T>(registry); });
}

template <class Launcher>
void RoutineTraits<TrtriProblem>::add_gpu_components(Registry& registry) {
  for_each_blas_type([&]<class T>(T /*zero*/) {
    registry.add<TrtriProblem>({detail::text("trtri.", type_of<T>, ".recursive"),
                                100,
                                {need::backend != Backend::host},
                                &triangular::run_trtri<Launcher, T>});
  });
}

template void RoutineTraits<TriangularProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(
    Registry&);
template void RoutineTraits<TrtriProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(Registry&);

}  // namespace inlay
