#pragma once

// Passes the application's calls to the log, the report and an audit. The calls that a component
// makes are part of the call that it serves, and reach none of them.

#include <atomic>
#include <functional>

#include "runtime/dispatch.hpp"

namespace inlay {

/// While it lasts, `callback` gets each validated call of this thread before the call runs, and
/// those calls are left out of the report.
class CallObserver {
 public:
  explicit CallObserver(std::function<void(const Invocation&)> callback);
  ~CallObserver();
  CallObserver(const CallObserver&) = delete;
  CallObserver& operator=(const CallObserver&) = delete;

  void notify(const Invocation& invocation) const { callback_(invocation); }

  /// Whether any thread has had one. It spares other programs a thread-local access per call.
  static bool may_exist() { return may_exist_.load(std::memory_order_relaxed); }

 private:
  static inline std::atomic<bool> may_exist_{false};

  std::function<void(const Invocation&)> callback_;
  const CallObserver* previous_;
};

inline bool is_observed(const AnyCall& call) {
  return call.settings->log || call.settings->report || CallObserver::may_exist();
}

/// Calls `run(invocation)`, for a call that `is_observed`.
void run_observed(const Invocation& invocation, void (*run)(const Invocation&));

/// `component` is about to run a call that `is_observed`.
void observe_selection(const AnyCall& call, const AnyComponent& component, const PlanStorage& plan,
                       const AllocationFailures& failures);

}  // namespace inlay
