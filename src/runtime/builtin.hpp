#pragma once

// The runtime declares these, and plugins/ defines them.

#include <string>

#include "inlay/component_registry.hpp"

namespace inlay {

/// Adds the standard families, and the components that this build has.
void add_builtin(Registry& registry);

/// Adds the components that wrap those of another routine, for all of those that `registry` has so
/// far. A routine defines them in `RoutineTraits<Op>::add_adapters`.
void add_adapters(Registry& registry);

/// Whether `path` is that of a built-in component or family in any build, for any back end.
bool is_builtin_path(const std::string& path);

}  // namespace inlay
