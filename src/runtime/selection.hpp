#pragma once

// The choice of a component, under the call's settings.

#include <atomic>
#include <string>
#include <vector>

#include "inlay/component.hpp"
#include "runtime/self_test.hpp"

namespace inlay {

/// Whether `path` is one of `prefixes`, or lies in a family that is.
inline bool is_listed(const std::string& path, const std::vector<std::string>& prefixes) {
  for (const std::string& prefix : prefixes) {  // NOLINT(readability-use-anyofallof): it is inlined
    const std::size_t end = prefix.size();
    const bool ends = path.size() == end || (path.size() > end && path[end] == '.');
    if (ends && path.compare(0, end, prefix) == 0) return true;
  }
  return false;
}

/// A component that threw WorkspaceUnavailable for the current call.
struct AllocationFailure {
  const AnyComponent* component;
  std::string message;
};
using AllocationFailures = std::vector<AllocationFailure>;

/// The candidate lists of one routine and type, for each device from `device_of`.
using CandidateCache = std::atomic<const struct CacheEntry*>;

/// For simulated devices: `lookup` gives the registry that serves a space, or null for the global
/// one. Components of another registry are neither cached nor self-tested.
using RegistryLookup = const Registry* (*)(const Space& space);
void set_registry_lookup(RegistryLookup lookup);

/// The component that is to run, skipping `failures`; null if there is none.
const AnyComponent* select(const AnyCall& call, const AllocationFailures& failures = {});

/// The same with its plan, after any self-tests that are due. Components whose self-test finds no
/// memory are added to `failures`.
const AnyComponent* select_tested(const AnyCall& call, CandidateCache& cache, SelfTest self_test,
                                  AllocationFailures& failures, PlanStorage& plan);

/// The choice and its reasons, one line for each component of the call's routine and type.
std::string explain_selection(const AnyCall& call, const AllocationFailures& failures = {});

/// Prints one line to standard error, once for each distinct problem, device and `component`.
void log_selection(const AnyCall& call, const AnyComponent& component, const PlanStorage& plan,
                   const AllocationFailures& failures);

}  // namespace inlay
