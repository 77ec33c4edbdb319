#pragma once

#include <memory>

#include "inlay/arch/runtime.hpp"

namespace inlay::test {

using DefaultSpace = Kokkos::DefaultExecutionSpace;

#if defined(KOKKOS_ENABLE_CUDA)
using ManagedSpace = Kokkos::CudaUVMSpace;
#elif defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION >= 40000
using ManagedSpace = Kokkos::HIPManagedSpace;
#elif defined(KOKKOS_ENABLE_HIP)
using ManagedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using ManagedSpace = Kokkos::HostSpace;
#endif

/// On a GPU, an instance on a stream that does not wait for the default one. On the host, the
/// default instance.
inline std::shared_ptr<const DefaultSpace> new_instance() {
#if INLAY_HAS_GPU
  arch::Stream stream{};
  arch::check(INLAY_GPU(StreamCreateWithFlags)(&stream, INLAY_GPU(StreamNonBlocking)),
              "creating a stream");
  return {new DefaultSpace(stream), [stream](const DefaultSpace* space) {
            space->fence();
            delete space;
            static_cast<void>(INLAY_GPU(StreamDestroy)(stream));
          }};
#else
  return std::make_shared<const DefaultSpace>();
#endif
}

}  // namespace inlay::test
