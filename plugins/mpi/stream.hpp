#pragma once

// Queries of an instance that throw after a device fault, where Kokkos's fence aborts the process
// before the other ranks can be notified. Calls on a host instance are synchronous.

#include "arch/stream.hpp"
#include "inlay/arch/runtime.hpp"
#include "inlay/views.hpp"

namespace inlay::mpi {

using arch::is_stream_idle;
using inlay::detail::Gpu;

inline void synchronize_stream([[maybe_unused]] const Space& space) {
#if INLAY_HAS_GPU
  if (space.backend != Backend::host) {
    const Gpu& instance = instance_of<Gpu>(space);
    arch::select(instance);
    arch::check(INLAY_GPU(StreamSynchronize)(arch::stream_of(instance)), "work on the device");
  }
#endif
}

/// Throws if Kokkos is not initialized, or if `space` is being captured or its device has faulted.
inline void require_usable_space(const char* caller, const Space& space) {
  if (!Kokkos::is_initialized()) {
    inlay::detail::fail(caller, ": called before Kokkos::initialize or after Kokkos::finalize");
  }
  if (arch::is_capturing(space)) {
    inlay::detail::fail(caller, ": the call blocks, so it cannot be captured in a graph");
  }
  is_stream_idle(space);
}

}  // namespace inlay::mpi
