#include "runtime/observation.hpp"

#include <utility>

#include "runtime/report.hpp"

namespace inlay {
namespace {

/// The application's call that this thread is inside.
struct OutermostCall {
  static inline thread_local OutermostCall* current = nullptr;

  explicit OutermostCall(const AnyCall& given) : call(given) { current = this; }
  ~OutermostCall() { current = nullptr; }
  OutermostCall(const OutermostCall&) = delete;
  OutermostCall& operator=(const OutermostCall&) = delete;

  const AnyCall& call;
  const AnyComponent* component = nullptr;
};

thread_local const CallObserver* current_observer = nullptr;

}  // namespace

CallObserver::CallObserver(std::function<void(const Invocation&)> callback)
    : callback_(std::move(callback)), previous_(std::exchange(current_observer, this)) {
  may_exist_.store(true, std::memory_order_relaxed);
}

CallObserver::~CallObserver() { current_observer = previous_; }

void run_observed(const Invocation& invocation, void (*run)(const Invocation&)) {
  if (OutermostCall::current != nullptr) return run(invocation);
  const AnyCall& call = invocation.call;
  OutermostCall outermost(call);
  if (current_observer != nullptr) current_observer->notify(invocation);
  if (current_observer != nullptr || !call.settings->report) return run(invocation);

  const CallLabel label = make_call_label(call, invocation.operands);  // staging changes them
  const double seconds = measure_seconds(call.space, [&] { run(invocation); });
  add_to_report(label, outermost.component, seconds);
}

void observe_selection(const AnyCall& call, const AnyComponent& component, const PlanStorage& plan,
                       const AllocationFailures& failures) {
  OutermostCall* const outermost = OutermostCall::current;
  if (outermost == nullptr || &outermost->call != &call) return;
  outermost->component = &component;
  if (call.settings->log) log_selection(call, component, plan, failures);
}

}  // namespace inlay
