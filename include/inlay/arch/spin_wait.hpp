#pragma once

// Waiting for a counter that another team of the same launch raises with `release_add`. That team
// must have started: teams that draw tickets may wait for the holders of lower ones.

#include <cstdint>

#include "inlay/arch/intrinsics.hpp"

namespace inlay::arch {

/// Polls once, with acquire order.
template <class Team>
INLAY_FUNCTION bool has_reached(const Team& /*team*/, const std::uint32_t* counter,
                                std::uint32_t value) {
  return Of<Team>::acquire_load(counter) >= value;
}

/// Polls without sleeping, for a counter on the critical path, and returns its value.
template <class Team>
INLAY_FUNCTION std::uint32_t wait_until_reached(const Team& /*team*/, const std::uint32_t* counter,
                                                std::uint32_t value) {
  for (;; Of<Team>::back_off(nullptr, 0)) {
    const std::uint32_t count = Of<Team>::acquire_load(counter);
    if (count >= value) return count;
  }
}

}  // namespace inlay::arch
