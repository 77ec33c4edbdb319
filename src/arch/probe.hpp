#pragma once

#include "inlay/device.hpp"

namespace inlay::arch {

Device probe_host();

/// Defined by the one GPU back end of the build, for the calling thread's current device.
Device probe_gpu(int ordinal);

/// Whether the current device runs the build's sm_90a code.
bool runs_hopper_code();

}  // namespace inlay::arch
