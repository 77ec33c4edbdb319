#pragma once

#include <cstddef>

#include "inlay/arch/intrinsics.hpp"
#include "inlay/arch/launch_gpu.hpp"
#include "inlay/device.hpp"

namespace inlay::triangular {

/// Whether `Launcher` runs kernels on HIP, or on a simulator of CDNA.
template <class Launcher, class ExecutionSpace = typename Launcher::execution_space>
inline constexpr bool targets_amd = detail::backend_of<ExecutionSpace> == Backend::hip ||
                                    arch::Intrinsics<ExecutionSpace>::wave_size == 64;

inline bool fits_in_scratch(const Device& device, std::size_t bytes, int team_size) {
  return bytes + arch::reserved_scratch(team_size) <= device.team_scratch;
}

}  // namespace inlay::triangular
