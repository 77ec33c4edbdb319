#include "mpi/state.hpp"

namespace inlay::mpi {

Ranks::Ranks(MPI_Comm comm, Options options) {
  constexpr const char* caller = "inlay::mpi::Ranks";
  int is_initialized = 0, is_finalized = 0, thread_level = 0;
  MPI_Initialized(&is_initialized);
  MPI_Finalized(&is_finalized);
  if (is_initialized == 0 || is_finalized != 0) {
    fail(caller, ": called before MPI_Init or after MPI_Finalize");
  }
  if (comm == MPI_COMM_NULL) fail(caller, ": the communicator is MPI_COMM_NULL");

  Communicator communicator(comm, caller);
  communicator.check_status(MPI_Query_thread(&thread_level), caller);
  LocalError error;
  error.capture([&] {
    if (options.band_bytes == 0) fail(caller, ": band_bytes is 0; it must be positive");
    state_ = std::make_unique<State>();
  });
  const Payload global =
      communicator.reach_consensus(caller, error, {}, {.flag = options.gpu_aware});

  state_->communicator.swap(communicator);
  state_->options = options;
  state_->allows_threads = thread_level >= MPI_THREAD_SERIALIZED;
  state_->uses_blocking_collectives = global.flag;
}

Ranks::~Ranks() = default;

}  // namespace inlay::mpi
