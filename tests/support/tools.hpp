#pragma once

#include <functional>
#include <string>
#include <vector>

namespace inlay::test {

/// The labels that Kokkos Tools were given.
struct Events {
  std::vector<std::string> regions;
  std::vector<std::string> kernels;
  std::vector<std::string> allocations;
  std::vector<std::string> fences;  ///< Kokkos reports them from release 3.6 on
  std::vector<std::string> deep_copies;
  int unclosed = 0;  ///< Regions and kernels that began and did not end
};

Events events_of(const std::function<void()>& action);

}  // namespace inlay::test
