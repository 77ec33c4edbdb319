#pragma once

// Messages between the teams of a cluster, through Hopper's distributed shared memory. A store
// counts its bytes on an mbarrier of the receiver, so neither side needs a memory fence, which
// would wait for the sender's outstanding global stores.

#include <cstdint>

#include "inlay/arch/intrinsics.hpp"

namespace inlay::arch {

template <class ExecutionSpace>
struct DistributedScratch {
  static constexpr bool exists = false;
};

#if defined(KOKKOS_ENABLE_CUDA) && CUDART_VERSION >= 12010
template <>
struct DistributedScratch<Kokkos::Cuda> {
  static constexpr bool exists = true;

  /// A cluster barrier must follow.
  INLAY_FUNCTION static void init_barrier([[maybe_unused]] std::uint64_t* barrier) {
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], 1; fence.mbarrier_init.release.cluster;" ::"r"(
            get_address(barrier))
        : "memory");
#endif
  }

  /// One thread calls it once in each phase, which completes when `bytes` have arrived.
  INLAY_FUNCTION static void expect_bytes([[maybe_unused]] std::uint64_t* barrier,
                                          [[maybe_unused]] std::uint32_t bytes) {
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(get_address(barrier)),
        "r"(bytes)
        : "memory");
#endif
  }

  /// Copies 16 aligned bytes of this team's scratch to the team of rank `cluster_rank`, in which
  /// `destination` and `barrier` have the same offsets as here.
  INLAY_FUNCTION static void send_vector([[maybe_unused]] int cluster_rank,
                                         [[maybe_unused]] void* destination,
                                         [[maybe_unused]] const void* source,
                                         [[maybe_unused]] std::uint64_t* barrier) {
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "{ .reg .b32 to, mbar, x, y, z, w; ld.shared.v4.b32 {x, y, z, w}, [%1];"
        "  mapa.shared::cluster.u32 to, %0, %3; mapa.shared::cluster.u32 mbar, %2, %3;"
        "  st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32"
        "  [to], {x, y, z, w}, [mbar]; }" ::"r"(get_address(destination)),
        "r"(get_address(source)), "r"(get_address(barrier)), "r"(cluster_rank)
        : "memory");
#endif
  }

  /// Waits until the phase with this parity has completed.
  INLAY_FUNCTION static void wait_barrier([[maybe_unused]] std::uint64_t* barrier,
                                          [[maybe_unused]] std::uint32_t parity) {
#if __CUDA_ARCH__ >= 900
    for (std::uint32_t is_done = 0; is_done == 0;) {
      asm volatile(
          "{ .reg .pred done; mbarrier.try_wait.parity.shared::cta.b64 done, [%1], %2;"
          "  selp.u32 %0, 1, 0, done; }"
          : "=r"(is_done)
          : "r"(get_address(barrier)), "r"(parity)
          : "memory");
    }
#endif
  }

 private:
  INLAY_FUNCTION static std::uint32_t get_address(const void* pointer) {
    return Intrinsics<Kokkos::Cuda>::scratch_address(pointer);
  }
};
#endif

}  // namespace inlay::arch
