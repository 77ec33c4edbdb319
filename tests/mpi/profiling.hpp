#pragma once

// The library's calls to MPI, as observed through the PMPI profiling interface.

#include <atomic>

namespace inlay::test {

struct MpiProfile {
  /// Reductions with MPI_SUM on communicators other than MPI_COMM_WORLD.
  std::atomic<int> blocking_sum_count{0};
  std::atomic<int> nonblocking_sum_count{0};
  std::atomic<const void*> last_receive_buffer{nullptr};

  /// If not null, it is set to 1 when such a reduction starts. It may be pinned memory.
  std::atomic<volatile int*> sum_started_flag{nullptr};

  /// Such a reduction returns MPI_ERR_OTHER if `get_sum_count()` has this value before it starts.
  std::atomic<int> failing_sum_index{-1};

  std::atomic<int> pending_request_count{0};

  int get_sum_count() const { return blocking_sum_count + nonblocking_sum_count; }
};

inline MpiProfile mpi_profile;

}  // namespace inlay::test
