#pragma once

#include <optional>
#include <string>
#include <vector>

#include "implementation.hpp"

namespace perf {

struct Timing {
  double seconds = 0;        ///< The median, fence included
  double first_seconds = 0;  ///< The first call of the case
  double error = 0;
  std::string component;  ///< The path of the component that ran; empty for another library
  double error_threshold = inlay::test::error_threshold;

  bool is_correct() const { return error <= error_threshold; }
};

struct Result {
  Case problem;
  bool cached = false;  ///< Small enough to stay in the last-level cache; larger cases rotate
  std::vector<std::optional<Timing>> timings;  ///< One for each implementation
};

/// Times the implementations in alternation, for about `seconds` each, so that all see the same
/// clocks.
Result measure(const Case& problem, const std::vector<Implementation>& implementations,
               double seconds);

/// The median time of `call` and a fence.
double measure_median_seconds(const std::function<void()>& call, int repeats);

}  // namespace perf
