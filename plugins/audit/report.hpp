#pragma once

// The totals of an audit. All functions may be called from any thread.

#include <string>

#include "difference.hpp"
#include "runtime/summary.hpp"

namespace inlay::audit {

struct ComparedTotal {
  long call_count = 0;
  double seconds = 0;  ///< Of Inlay
  double kokkos_kernels_seconds = 0;
  Difference difference;

  ComparedTotal& operator+=(const ComparedTotal& other);
};

/// True only for the first call with `label`.
bool mark_as_seen(const CallLabel& label);

void add_compared_call(const CallLabel& label, const ComparedTotal& total);

/// A call that ran in Inlay alone.
void add_uncompared_call(const std::string& routine, const std::string& reason);

/// A call that ran in Kokkos Kernels alone.
void add_unserved_call(const std::string& signature, const std::string& reason, double seconds);

}  // namespace inlay::audit
