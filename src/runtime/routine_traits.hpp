#pragma once

#include "inlay/component_registry.hpp"

namespace inlay {

/// Specialized by each routine whose kernels are portable, so that it needs no entry in the
/// registration lists of the architectures:
///
/// - `family`, `types`: it gets the families <family> and <family>.<type>.
/// - `component_names`: the last part of each of its paths, in any build.
/// - `add_host_components(registry)`
/// - `add_gpu_components<Launcher>(registry)`: its gpu/components.cpp defines this, and
/// instantiates
///   it for `LaunchOn<detail::Gpu>`. That file is compiled for the GPU and for the simulator.
template <Operation Op>
struct RoutineTraits {};

template <class Op>
concept HasRoutineTraits = requires { RoutineTraits<Op>::family; };

template <HasRoutineTraits Op>
void add_families(Registry& registry) {
  using Traits = RoutineTraits<Op>;
  registry.add_family(Traits::family, {need::operation<Op>()});
  for (const Type type : Traits::types) {
    registry.add_family(detail::text(Traits::family, '.', type), {need::type == type});
  }
}

}  // namespace inlay
