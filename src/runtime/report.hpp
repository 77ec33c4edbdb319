#pragma once

#include <functional>

#include "inlay/component.hpp"
#include "runtime/summary.hpp"

namespace inlay {

/// The seconds that `work` takes between two fences of a GPU instance. There are no fences on the
/// host, nor during stream capture.
double measure_seconds(const Space& space, const std::function<void()>& work);

/// Counts a call. The totals go to standard error at Kokkos::finalize. `component` is null if the
/// call had nothing to compute.
void add_to_report(const CallLabel& label, const AnyComponent* component, double seconds);

}  // namespace inlay
