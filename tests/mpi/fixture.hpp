#pragma once

#include <chrono>
#include <thread>

#include "inlay/mpi.hpp"
#include "mpi/profiling.hpp"
#include "mpi/world.hpp"
#include "support/errors.hpp"
#include "support/matrices.hpp"

namespace inlay::test {

/// Runs on any number of ranks. The parameter is `gpu_aware`, which selects blocking collectives in
/// a host build too.
class MpiTest : public testing::TestWithParam<bool> {
 protected:
  /// A column of this many doubles is one band.
  static constexpr Index band_rows = 250;

  void SetUp() override {
    if (GetParam() && !accepts_default_memory()) GTEST_SKIP() << "MPI is not GPU-aware";
  }

  void TearDown() override { EXPECT_EQ(mpi_profile.pending_request_count, 0); }

  const int rank = get_world_rank();
  const int size = get_world_size();
  const Kokkos::DefaultExecutionSpace space{};
  const mpi::Options options{GetParam(), band_rows * sizeof(double)};
  mpi::Ranks ranks{MPI_COMM_WORLD, options};
};

inline std::string get_mode_name(const testing::TestParamInfo<bool>& info) {
  return info.param ? "GpuAware" : "Staged";
}

/// The timeout only turns a deadlock into a failure.
inline void wait_for_sum_count(int expected_count) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(120);
  while (mpi_profile.get_sum_count() < expected_count) {
    if (std::chrono::steady_clock::now() > deadline) detail::fail("a complete band was not sent");
    std::this_thread::yield();
  }
}

}  // namespace inlay::test
