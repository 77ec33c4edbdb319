#pragma once

// The floating-point flags and the stacks of the calling thread and of the default host space's.

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace inlay::test {

using Action = std::function<void()>;

/// Calls `action` once on each thread of the default host instance, the calling one included.
void run_on_each_thread(const Action& action);

/// Names those of invalid, overflow and divide-by-zero that `action` raises on any thread.
std::optional<std::string> find_float_exceptions(const Action& action);

testing::AssertionResult raises_no_exception(const Action& action);

/// Fills the unused stack of each thread with `pattern`.
void fill_stacks(std::uint64_t pattern);

/// The most stack that `action` takes on any thread, in bytes, up to 64 KiB. It reads below the
/// stack pointer, which AddressSanitizer does not allow.
std::size_t measure_stack_bytes(const Action& action);

}  // namespace inlay::test
