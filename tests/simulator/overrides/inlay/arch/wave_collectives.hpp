#pragma once

// Precedes include/inlay/arch/wave_collectives.hpp in the include path. The maximum is one
// operation, because a tree of exchanges takes five times as many context switches.

#include <algorithm>
#include <bit>
#include <cstdint>

#include "simulator/team.hpp"

namespace inlay::arch {

template <class Team>
std::uint32_t reduce_wave_max(const Team& /*team*/, std::uint32_t value) {
  static constexpr simulator::WaveOperation operation{
      "a wave maximum", true, [](void* const* lanes, int count) {
        std::uint32_t maximum = 0;
        for (int lane = 0; lane < count; ++lane) {
          maximum = std::max(maximum, *static_cast<std::uint32_t*>(lanes[lane]));
        }
        for (int lane = 0; lane < count; ++lane)
          *static_cast<std::uint32_t*>(lanes[lane]) = maximum;
      }};
  simulator::sync_wave(operation, &value);
  return value;
}

template <class Team>
std::uint64_t ballot(const Team& /*team*/, bool predicate) {
  static constexpr simulator::WaveOperation operation{
      "a ballot", true, [](void* const* lanes, int count) {
        std::uint64_t bits = 0;
        for (int lane = 0; lane < count; ++lane)
          bits |= *static_cast<std::uint64_t*>(lanes[lane]) << lane;
        for (int lane = 0; lane < count; ++lane) *static_cast<std::uint64_t*>(lanes[lane]) = bits;
      }};
  std::uint64_t value = predicate ? 1 : 0;
  simulator::sync_wave(operation, &value);
  return value;
}

inline int find_first_lane(std::uint64_t lanes) { return std::countr_zero(lanes); }

template <class Team>
std::uint32_t read_lane(const Team& team, std::uint32_t word, int source) {
  return Of<Team>::exchange(word, (team.team_rank() % Of<Team>::wave_size) ^ source);
}

}  // namespace inlay::arch
