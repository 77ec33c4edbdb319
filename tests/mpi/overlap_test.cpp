// Which collectives receive the bands, and when.

#include "mpi/fixture.hpp"
#include "mpi/mock_component.hpp"

namespace inlay::test {

#if INLAY_HAS_GPU
/// Produces the first column, and the others only once MPI has received a band.
struct GatedProducer {
  ColumnProducer first, rest;
  const volatile int* sum_started_flag;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    constexpr int max_poll_count = 50'000'000;
    first(team);
    for (int poll = 0; poll < max_poll_count; ++poll) {
      if (*sum_started_flag != 0) return rest(team);
    }
  }
};
#endif

namespace {

class MpiOverlap : public MpiTest {
 protected:
  static constexpr int band_count = 6;

  const Dense<> a{"A", band_rows, MockComponent::depth};
  const Dense<> b{"B", MockComponent::depth, band_count};
  const Dense<> c{"C", band_rows, band_count};
};

#if INLAY_HAS_GPU
TEST_P(MpiOverlap, ABandIsSentWhileTheKernelRuns) {
  const Kokkos::View<int, PinnedSpace> flag("sum started");
  const MockComponent component([&](const Call& call) {
    launch_one_thread(call, GatedProducer{make_producer(call, 0, 1),
                                          make_producer(call, 1, band_count), flag.data()});
  });
  mpi_profile.sum_started_flag = flag.data();
  EXPECT_NO_THROW(mpi::gemm_allreduce(space, ranks, "N", "N", 1, a, b, 0, c));
  mpi_profile.sum_started_flag = nullptr;
  EXPECT_TRUE(has(c, constant(size)));
}
#else
TEST_P(MpiOverlap, ABandIsSentAsSoonAsItsSignalCompletes) {
  if (!allows_mpi_thread()) GTEST_SKIP() << "only the computing thread may use MPI";
  const int initial_count = mpi_profile.get_sum_count();
  const MockComponent component([&](const Call& call) {
    for (int j = 0; j < band_count; ++j) {
      EXPECT_EQ(mpi_profile.get_sum_count(), initial_count + j) << "sent before its signal";
      produce_columns(call, j, j + 1);
      wait_for_sum_count(initial_count + j + 1);
    }
  });
  mpi::gemm_allreduce(space, ranks, "N", "N", 1, a, b, 0, c);
  EXPECT_TRUE(has(c, constant(size)));
}

TEST_P(MpiOverlap, ABandOfAPaddedMatrixIsSentWhileAKernelHoldsTheInstance) {
  if (!allows_mpi_thread()) GTEST_SKIP() << "only the computing thread may use MPI";
  const auto padded_c = block(Dense<>("C", band_rows + 3, band_count), 0, 0, band_rows, band_count);
  const int initial_count = mpi_profile.get_sum_count();
  const MockComponent component([&](const Call& call) {
    launch_one_thread(call, [&](const auto& team) {
      make_producer(call, 0, band_count)(team);
      wait_for_sum_count(initial_count + band_count);
    });
  });
  mpi::gemm_allreduce(space, ranks, "N", "N", 1, a, b, 0, padded_c);
  EXPECT_TRUE(has(padded_c, constant(size)));
}
#endif

TEST_P(MpiOverlap, DeviceMemoryGoesOnlyToBlockingCollectives) {
  const MockComponent component([](const Call& call) { produce_columns(call, 0, band_count); });
  const int blocking_count = mpi_profile.blocking_sum_count;
  const int nonblocking_count = mpi_profile.nonblocking_sum_count;
  mpi::gemm_reduce_scatter(space, ranks, "N", "N", 1, a, b, 0, c);
  mpi::gemm_allreduce(space, ranks, "N", "N", 1, a, b, 0, c);
  const bool gpu_aware = options.gpu_aware;
  EXPECT_EQ(mpi_profile.blocking_sum_count - blocking_count, gpu_aware ? 2 * band_count : 0);
  EXPECT_EQ(mpi_profile.nonblocking_sum_count - nonblocking_count, gpu_aware ? 0 : 2 * band_count);
  const bool is_in_place = mpi_profile.last_receive_buffer == c.data() + c.size() - band_rows;
  EXPECT_EQ(is_in_place, gpu_aware || !INLAY_HAS_GPU);
}

TEST_P(MpiOverlap, RanksMayDifferInGpuAware) {
  const MockComponent component([](const Call& call) { produce_columns(call, 0, band_count); });
  mpi::Ranks mixed(MPI_COMM_WORLD, {options.gpu_aware && rank == 0, options.band_bytes});
  mpi::gemm_allreduce(space, mixed, "N", "N", 1, a, b, 0, c);
  EXPECT_TRUE(has(c, constant(size)));
}

INSTANTIATE_TEST_SUITE_P(Modes, MpiOverlap, testing::Bool(), get_mode_name);

}  // namespace
}  // namespace inlay::test
