#pragma once

// Precedes include/inlay/arch/spin_wait.hpp in the include path, so that a waiting lane yields and
// a deadlock is reported.

#include <cstdint>

#include "simulator/lane.hpp"

namespace inlay::arch {

template <class Team>
bool has_reached(const Team& /*team*/, const std::uint32_t* counter, std::uint32_t value) {
  return *counter >= value;
}

template <class Team>
std::uint32_t wait_until_reached(const Team& team, const std::uint32_t* counter,
                                 std::uint32_t value) {
  simulator::wait_until("another team's counter",
                        [&] { return has_reached(team, counter, value); });
  return *counter;
}

}  // namespace inlay::arch
