#pragma once

// The test that a built-in component must pass before its first use on unvalidated hardware.

#include <optional>
#include <string>

#include "inlay/component_registry.hpp"

namespace inlay {

/// Runs the component on small problems of the call's routine and types, in `context`, and waits
/// for them. Returns the first error.
using SelfTest = std::optional<std::string> (*)(const Registry& registry,
                                                const AnyComponent& component, const AnyCall& call,
                                                const Context& context);

/// Whether `component` may run. Tests it if that is due, and reports a failure once. Throws
/// WorkspaceUnavailable if there is no memory for the test, which the next call then repeats.
bool passes_self_test(const AnyComponent& component, const AnyCall& call, SelfTest self_test);

/// Whether this thread is inside a self-test, whose calls may have a temporary Device.
bool is_running_self_test();

/// Whether it has failed that test.
bool is_disabled(const AnyComponent& component, const AnyCall& call);

}  // namespace inlay
