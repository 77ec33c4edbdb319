#pragma once

// Passes each band of C to a collective as soon as its signals are complete.

#include <functional>
#include <vector>

#include "mpi/bands.hpp"

namespace inlay::mpi {

class Exchange {
 public:
  /// Returns whether the GEMM has ended, and throws if it has failed.
  using ProducerQuery = std::function<bool()>;

  /// Allocates all that `sum_bands` needs.
  Exchange(const Space& space, Ranks::State& state, const Problem& problem, bool is_scattered);

  const Bands& get_bands() const { return bands_; }

  /// Collective. It throws after an MPI error, or on all ranks together. Any other failure is
  /// stored in `error` for the caller to propagate. No request is pending when it ends, but copies
  /// to C may be.
  void sum_bands(const SignalView& round, const ProducerQuery& is_producer_finished,
                 LocalError& error);

 private:
  class Readiness;

  void sum_blocking(Readiness& readiness, LocalError& error);
  void sum_nonblocking(Readiness& readiness, LocalError& error);
  void start_collective(const Band& band);

  Communicator& communicator_;
  const char* caller_;
  bool is_blocking_;
  bool is_by_rows_;
  Bands bands_;
  std::vector<MPI_Request> requests_;  ///< One for each band that has been started
};

}  // namespace inlay::mpi
