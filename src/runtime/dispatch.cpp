#include "runtime/dispatch.hpp"

#include <utility>

#include "arch/signals.hpp"
#include "inlay/detail/host_result.hpp"
#include "inlay/views.hpp"
#include "runtime/deep_stack.hpp"
#include "runtime/fallback_report.hpp"
#include "runtime/host_instance.hpp"
#include "runtime/observation.hpp"
#include "runtime/overlap.hpp"
#include "runtime/staging.hpp"

namespace inlay {
namespace {

/// A Kokkos Tools region. A tool may fence at its ends, which would deadlock inside a host kernel.
class ToolsRegion {
 public:
  ToolsRegion(const std::string& label, const Space& space)
      : is_open_(Kokkos::Tools::profileLibraryLoaded() && !host::may_be_inside_kernel(space)) {
    if (is_open_) Kokkos::Profiling::pushRegion(label);
  }
  ~ToolsRegion() {
    if (is_open_) Kokkos::Profiling::popRegion();
  }
  ToolsRegion(const ToolsRegion&) = delete;
  ToolsRegion& operator=(const ToolsRegion&) = delete;

 private:
  bool is_open_;
};

const SignalTarget* get_signals(const Invocation& invocation) {
  return invocation.signals != nullptr ? *invocation.signals : nullptr;
}

/// Runs `work` on the call without its signals, and then completes them all.
template <class Work>
void publish_after(const Invocation& invocation, const Work& work) {
  const SignalTarget* const signals = get_signals(invocation);
  if (signals == nullptr) return work();
  *invocation.signals = nullptr;
  try {
    work();
  } catch (const WorkspaceUnavailable&) {
    *invocation.signals = signals;  // for the next component
    throw;
  }
  arch::publish_all(invocation.call.space, *signals);
}

/// A component that has no signals, or not the tiles that were planned, cannot raise them itself.
void run_component(const Invocation& invocation, const AnyComponent& component,
                   const PlanStorage& plan) {
  const AnyCall& call = invocation.call;
  if (const SignalTarget* signals = get_signals(invocation)) {
    const auto tiles = component.publishes ? component.describe(call, plan) : std::nullopt;
    if (!tiles || tiles->tile_m != signals->plan.tile_m() ||
        tiles->tile_n != signals->plan.tile_n()) {
      return publish_after(invocation, [&] { component.run(call); });
    }
  }
  component.run(call, plan);
}

/// Returns the component that ran.
const AnyComponent& run_best_component(const Invocation& invocation) {
  const AnyCall& call = invocation.call;
  AllocationFailures failures;
  PlanStorage plan;
  while (const AnyComponent* component =
             select_tested(call, invocation.cache, invocation.self_test, failures, plan)) {
    if (is_observed(call)) observe_selection(call, *component, plan, failures);
    try {
      const ToolsRegion region(component->path, call.space);
      run_component(invocation, *component, plan);
    } catch (const WorkspaceUnavailable& error) {
      failures.push_back({component, error.what()});
      continue;
    }
    if (!failures.empty()) {
      const auto& [preferred, message] = failures.front();
      report_fallback(component->path + " ran in place of " + preferred->path, message);
    }
    return *component;
  }
  detail::fail(call.get_caller(), ": nothing can run ", explain_selection(call, failures));
}

void run_staged(const Invocation& invocation) {
  stage_operands(invocation.call, invocation.operands, [&] { run_best_component(invocation); });
}

[[gnu::noinline]] void run_into_host_result(const Invocation& invocation) {
  const AnyCall& call = invocation.call;
  Matrix& output = *invocation.operands.back().matrix;
  const detail::HostResult result(call.get_caller(), call.space, output, size_of(output.type));
  output.data = result.get_staging_buffer();
  output.row_stride = 1;
  const bool has_other_outputs =
      invocation.operands.size() > 1 && invocation.operands.rbegin()[1].is_output();
  if (!has_misaligned_operand(call.space, invocation.operands) &&
      !(has_other_outputs && is_output_aliased(invocation.operands))) {
    return result.deliver(run_best_component(invocation).publishes);
  }
  run_staged(invocation);
  result.deliver();
}

/// For an operation with several outputs.
[[gnu::noinline]] void check_outputs(const char* caller, std::span<const Operand> operands) {
  for (auto output = operands.begin(); output + 1 != operands.end(); ++output) {
    if (!output->is_output()) continue;
    if (overlaps_itself(*output->matrix)) {
      detail::fail(caller, ": elements of the ", output->name, " share an address: it is ",
                   *output->matrix);
    }
    for (auto other = output + 1; other != operands.end(); ++other) {
      if (are_identical(*output, *other) || !may_share_elements(*output->matrix, *other->matrix))
        continue;
      detail::fail(caller, ": the ", output->name, " and the ", other->name,
                   " are both written, and overlap");
    }
  }
}

/// Returns whether there is any output to compute.
[[gnu::always_inline]] inline bool check_operands(const Invocation& invocation) {
  const AnyCall& call = invocation.call;
  const Matrix& output = *invocation.operands.back().matrix;
  if (output.empty()) return false;
  if (overlaps_itself(output)) {
    detail::fail(call.get_caller(), ": elements of the output share an address: it is ", output);
  }
  if (invocation.type_error != nullptr) {
    detail::fail(call.get_caller(), ": ", invocation.type_error, ": ", call);
  }
  for (const Operand& operand : invocation.operands) {
    if (operand.matrix->data != nullptr || operand.matrix->empty()) continue;
    detail::fail(call.get_caller(), ": the ", operand.name, " is ", *operand.matrix,
                 ", but has a null data pointer; the View is not allocated");
  }
  if (invocation.operands.size() > 1 && invocation.operands.rbegin()[1].is_output()) {
    check_outputs(call.get_caller(), invocation.operands);
  }
  return true;
}

[[gnu::always_inline]] inline void run_checked(const Invocation& invocation) {
  const Space& space = invocation.call.space;
  detail::wait_for_host_kernels(space);
  if (invocation.is_no_op) return publish_after(invocation, [] {});
  if (space.backend != Backend::host && invocation.operands.back().is_host_result) {
    return run_into_host_result(invocation);
  }
  if (is_output_aliased(invocation.operands) ||
      has_misaligned_operand(space, invocation.operands)) {
    return publish_after(invocation, [&] { run_staged(invocation); });
  }
  run_best_component(invocation);
}

}  // namespace

void require_initialized(const char* caller) {
  if (Kokkos::is_initialized()) return;
  detail::fail(caller, ": called before Kokkos::initialize or after Kokkos::finalize");
}

void dispatch(const Invocation& invocation) {
  if (!check_operands(invocation)) return;
  if (!is_observed(invocation.call)) return run_checked(invocation);
  run_observed(invocation, [](const Invocation& observed) { run_checked(observed); });
}

void dispatch_nested(const Invocation& invocation) {
  const host::DeepStackScope deep_stack;
  // A worker thread cannot see that the thread which started it is inside a call.
  if (!is_observed(invocation.call) || !host::is_in_parallel_region()) return dispatch(invocation);
  if (check_operands(invocation)) run_checked(invocation);
}

void validate_invocation(const Invocation& invocation) {
  if (check_operands(invocation)) require_staging_fits(invocation.call, invocation.operands);
}

std::string explain_invocation(const Invocation& invocation) {
  const AnyCall& call = invocation.call;
  if (invocation.operands.back().matrix->empty()) {
    return detail::text(call, "\n  the output is empty, so nothing runs\n");
  }
  if (invocation.type_error != nullptr) {
    return detail::text(call, "\n  is not served: ", invocation.type_error,
                        ". A KokkosBlas:: call runs in Kokkos Kernels, and an inlay:: call does "
                        "not compile\n");
  }
  return explain_selection(call);
}

}  // namespace inlay
