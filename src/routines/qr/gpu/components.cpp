#include "inlay/detail/launch_on.hpp"
#include "inlay/detail/type_dispatch.hpp"
#include "routines/qr/blocked.hpp"
#include "routines/qr/gpu/generate_kernel.hpp"
#include "routines/qr/gpu/panel_kernel.hpp"
#include "routines/qr/gpu/unblocked_kernel.hpp"
#include "routines/qr/routine_traits.hpp"

namespace inlay {
namespace qr {

template <class T>
struct ElementKernel {
  BasicElementStep<Strided<T>> step;

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    const bool is_row_major = step.x.row_major();
    const Index extent = is_row_major ? step.x.cols : step.x.rows;
    INLAY_NO_UNROLL
    for (Index e = global_thread_index(team); e < step.x.rows * step.x.cols;
         e += Index{team.league_size()} * team_size) {
      const Index outer = e / extent, inner = e - outer * extent;
      update_element(step, is_row_major ? outer : inner, is_row_major ? inner : outer);
    }
  }
};

template <class Launcher, class T>
struct GpuKernels {
  static std::size_t get_panel_workspace_bytes(const Device& device, Type type, Index width) {
    return Panel<T>::get_workspace_bytes(width) + get_partial_bytes(device, type, width);
  }

  static void factor_panel(const Context& context, const QrProblem& problem, void* workspace,
                           unsigned* counters) {
    using Kernel = PanelKernel<T>;
    const Panel<T> panel(problem.a, problem.tau, workspace);
    const PanelPlan plan =
        make_panel_plan(*context.device, problem.a, sizeof(typename Elimination<T>::Scratch));
    const std::size_t panel_size = Panel<T>::get_workspace_bytes(panel.width) / sizeof(T);
    T* const partials = panel.gram + panel_size;
    if (!plan.is_fused) compute_panel_gram(context, problem, panel.gram);
    Launcher::template launch<team_size, Kernel::teams_per_unit, 1>(
        "inlay::qr::panel", context.space, plan.task_count, plan.scratch_bytes + scratch_alignment,
        Kernel{panel, plan, partials, counters});
    if (!plan.is_fused) solve_panel_rows(context, problem, panel.width, panel.factor);
  }

  static void run_unblocked(const Context& context, const QrProblem& problem) {
    const UnblockedPlan plan =
        make_unblocked_plan(*context.device, problem.a, problem.routine == QrRoutine::gemqr);
    Launcher::template launch<team_size, 1, 1>(
        "inlay::qr::unblocked", context.space, plan.team_count,
        plan.scratch_bytes + scratch_alignment, UnblockedKernel<T>{Arguments<T>(problem), plan});
  }

  static void update_elements(const Context& context, const ElementStep& step) {
    const Index team_count = detail::min<Index>(
        detail::ceil_div(step.x.rows * step.x.cols, team_size), 16 * context.device->compute_units);
    Launcher::template launch<team_size, 4, 1>("inlay::qr::elements", context.space,
                                               static_cast<int>(team_count), 0,
                                               ElementKernel<T>{with_element_type<T>(step)});
  }

  static void generate_top(const Context& context, const QrProblem& panel, void* square) {
    const Matrix& a = panel.a;
    const GenerateKernel<T> kernel{a.block(0, 0, a.cols, a.cols).as<T>(), panel.tau.as<T>(),
                                   static_cast<T*>(square), a.rows > a.cols};
    Launcher::template launch<team_size, 1, 1>(
        "inlay::qr::generate", context.space, 1,
        sizeof(typename GenerateKernel<T>::Scratch) + scratch_alignment, kernel);
  }

  static constexpr Kernels table{max_panel_width<T>, &get_panel_workspace_bytes, &factor_panel,
                                 &run_unblocked,     &update_elements,           &generate_top};
};

template <class Launcher, class T>
void add_components(Registry& registry) {
  const Kernels* const kernels = &GpuKernels<Launcher, T>::table;
  const std::string prefix = detail::text("qr.", type_of<T>);
  const Needs needs{need::backend != Backend::host};
  registry.add(PlannedComponent<BlockedKernel>{
      {prefix + ".blocked", 100, needs, BlockedKernel::get_preferences()}, {kernels}});
  registry.add<QrProblem>({prefix + ".unblocked", 50, needs, [=](const BasicCall<QrProblem>& call) {
                             kernels->run_unblocked(call, call.problem);
                           }});
}

}  // namespace qr

template <class Launcher>
void RoutineTraits<QrProblem>::add_gpu_components(Registry& registry) {
  for_each_blas_type([&]<class T>(T /*zero*/) { qr::add_components<Launcher, T>(registry); });
}

template void RoutineTraits<QrProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(Registry&);

}  // namespace inlay
