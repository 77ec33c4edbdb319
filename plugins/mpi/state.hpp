#pragma once

#include <memory>
#include <optional>

#include "arch/memory.hpp"
#include "inlay/mpi.hpp"
#include "inlay/signals.hpp"
#include "mpi/communicator.hpp"

namespace inlay::mpi {

/// Resources on one GPU that are reused between calls.
struct DeviceResources {
  int ordinal = -1;
  std::shared_ptr<const inlay::detail::Gpu> copy_instance;

  /// Not a Workspace: CUDA IPC and older UCX reject the stream-ordered allocator's memory.
  std::unique_ptr<arch::Allocation> staging;
  std::size_t staging_bytes = 0;
};

struct Ranks::State {
  Communicator communicator;
  Options options;
  bool allows_threads = false;  ///< Whether a thread other than the caller's may use MPI

  /// Whether any rank has `gpu_aware` set. A blocking collective does not match a non-blocking one.
  bool uses_blocking_collectives = false;

  std::optional<Signals> signals;
  const Device* signals_device = nullptr;
  bool has_incomplete_round = false;  ///< A failed call left the counters of `signals` undefined
  DeviceResources device;
};

}  // namespace inlay::mpi
