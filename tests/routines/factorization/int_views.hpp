#pragma once

#include <vector>

#include "inlay/factorizations.hpp"
#include "support/matrices.hpp"

namespace inlay::test {

using IntVector = Kokkos::View<int*>;

inline std::vector<int> read_ints(const IntVector& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return {host.data(), host.data() + host.size()};
}

}  // namespace inlay::test
