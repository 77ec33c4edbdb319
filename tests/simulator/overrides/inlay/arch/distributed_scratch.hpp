#pragma once

// Precedes include/inlay/arch/distributed_scratch.hpp in the include path.

#include <cstdint>

#include "simulator/async_store.hpp"
#include "simulator/tma.hpp"

namespace inlay::arch {

template <class ExecutionSpace>
struct DistributedScratch {
  using Model = simulator::TmaModel;
  static constexpr bool exists = Intrinsics<ExecutionSpace>::wave_size == 32;

  static void init_barrier(std::uint64_t* barrier) { Model::init_barrier(barrier, 1); }
  static constexpr auto expect_bytes = &Model::arrive_and_expect;
  static constexpr auto send_vector = &simulator::store_to_peer;
  static constexpr auto wait_barrier = &Model::wait_barrier;
};

}  // namespace inlay::arch
