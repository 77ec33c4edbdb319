#pragma once

#include "inlay/arch/intrinsics.hpp"

namespace inlay::arch {

/// A barrier for the lanes of one wave, which all must reach. Their earlier writes to scratch are
/// visible to the whole wave after it.
template <class Team>
INLAY_FUNCTION void wave_barrier(const Team& /*team*/) {
#if defined(__CUDA_ARCH__)
  __syncwarp();
#elif INLAY_DEVICE_PASS
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
  Of<Team>::exchange(0, 0);
#endif
}

}  // namespace inlay::arch
