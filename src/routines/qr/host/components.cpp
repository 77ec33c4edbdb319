// The algorithms are shared with the GPU, and their instantiations here run only on the host.
#ifdef __NVCC__
#pragma nv_diag_suppress 20011, 20013, 20014
#endif

#include "arch/simd_environment.hpp"
#include "inlay/detail/type_dispatch.hpp"
#include "inlay/workspace.hpp"
#include "routines/qr/blocked.hpp"
#include "routines/qr/host/executor.hpp"
#include "routines/qr/routine_traits.hpp"
#include "runtime/fallback_report.hpp"
#include "runtime/host_instance.hpp"
#include "runtime/host_speculation.hpp"
#include "runtime/simd_targets.hpp"

namespace inlay {
namespace qr {
namespace {

template <class T>
std::size_t get_host_panel_bytes(const Device& /*device*/, Type /*type*/, Index width) {
  return 2 * Panel<T>::get_workspace_bytes(width);
}

template <class T>
void factor_host_panel(const Context& context, const QrProblem& problem, const Panel<T>& panel,
                       const HostExecutor<T>& executor) {
  const host::ScopedSpeculation speculation;  // the first Gram matrix may overflow
  bool is_complete = false;
  for (int pass = 0; !is_complete; ++pass) {
    compute_panel_gram(context, problem, panel.gram);
    {
      const host::InstanceLock lock(context.space);
      is_complete = analyze_gram(executor, panel, pass);
    }
    solve_panel_rows(context, problem, is_complete ? panel.width : 0, panel.factor);
  }
}

template <class T>
void copy_elements(const Strided<T>& from, const Strided<T>& to, Part part = Part::full) {
  for (Index j = 0; j < from.cols; ++j) {
    for (Index i = part == Part::full ? 0 : j + 1; i < from.rows; ++i) {
      store(to, i, j, load(from, i, j));
    }
  }
}

template <class T>
void run_host_unblocked(const Context& context, const QrProblem& problem,
                        const HostExecutor<T>& executor) {
  Arguments<T> arguments(problem);
  const Strided<T> a = arguments.a, reflectors = arguments.reflectors;

  // The SIMD kernels need contiguous columns.
  const bool copies_reflectors =
      !problem.reflectors.empty() && (reflectors.row_stride != 1 || reflectors.conjugate);
  const Index output_count = a.row_stride == 1 ? 0 : a.rows * a.cols;
  const std::size_t bytes =
      sizeof(T) * (output_count + (copies_reflectors ? a.rows * reflectors.cols : 0));
  std::optional<Workspace> workspace;
  constexpr std::size_t max_copy_bytes = 16 << 20;
  if (bytes <= detail::min(context.workspace_cap, max_copy_bytes)) {
    try_emplace(workspace, context.space, bytes);
  }

  const host::InstanceLock lock(context.space);
  if (workspace && output_count > 0) {
    arguments.a = {workspace->data<T>(), a.rows, a.cols, 1, a.rows};
    copy_elements(a, arguments.a);
  }
  if (workspace && copies_reflectors) {
    arguments.reflectors = {workspace->data<T>() + output_count, a.rows, reflectors.cols, 1,
                            a.rows};
    copy_elements(reflectors, arguments.reflectors, Part::strictly_lower);
  }
  {
    arch::OverflowGuard guard;  // for the first, unscaled sum of squares
    guard.discard_overflow();
    run_unblocked(executor, arguments);
  }
  if (arguments.a.data != a.data) copy_elements(arguments.a, a);
}

template <class T>
void update_host_elements(const Context& context, const ElementStep& step) {
  const auto typed = with_element_type<T>(step);
  const host::InstanceLock lock(context.space);
  if (typed.x.row_major()) {
    for (Index i = 0; i < typed.x.rows; ++i) {
      for (Index j = 0; j < typed.x.cols; ++j) update_element(typed, i, j);
    }
    return;
  }
  for (Index j = 0; j < typed.x.cols; ++j) {
    for (Index i = 0; i < typed.x.rows; ++i) update_element(typed, i, j);
  }
}

template <class Isa, class T>
constexpr Kernels host_kernels{
    max_panel_width<T>, &get_host_panel_bytes<T>,
    [](const Context& context, const QrProblem& problem, void* workspace, unsigned* /*counters*/) {
      const std::size_t panel_size = Panel<T>::get_workspace_bytes(problem.a.cols) / sizeof(T);
      T* const scratch = static_cast<T*>(workspace) + panel_size;
      factor_host_panel(context, problem, Panel<T>(problem.a, problem.tau, workspace),
                        HostExecutor<T>::template make<Isa>(scratch));
    },
    [](const Context& context, const QrProblem& problem) {
      run_host_unblocked(context, problem, HostExecutor<T>::template make<Isa>());
    },
    &update_host_elements<T>};

void run_on_host(const BasicCall<QrProblem>& call, const Kernels& kernels) {
  if (!is_unblocked_preferred(Backend::host, call.problem)) {
    try {
      const BlockedKernel blocked{&kernels};
      if (const auto plan = blocked.make_plan(call)) return blocked.run(call, *plan);
    } catch (const WorkspaceUnavailable& error) {
      report_fallback("QR applied one reflector at a time", error.what());
    }
  }
  kernels.run_unblocked(call, call.problem);
}

}  // namespace
}  // namespace qr

void RoutineTraits<QrProblem>::add_host_components(Registry& registry) {
  for_each_blas_type([&]<class T>(T /*zero*/) {
    for_each_simd_target([&]<class Isa>(const char* name, int rank, const Needs& needs) {
      registry.add<QrProblem>({detail::text("qr.", type_of<T>, '.', name), rank, needs,
                               [](const BasicCall<QrProblem>& call) {
                                 qr::run_on_host(call, qr::host_kernels<Isa, T>);
                               }});
    });
  });
}

}  // namespace inlay
