// The updates, solves and factorizations inside stream capture.

#include "arch/graph.hpp"
#include "inlay/inlay.hpp"
#include "support/matrices.hpp"

#if INLAY_HAS_GPU
namespace inlay::test {
namespace {

/// Captures `queue(space, a, b)`. Each replay must give the bits of a plain call on the same
/// inputs.
template <class Queue>
void expect_replay_equals_call(const char* routine, Index rows, Index cols, const Queue& queue) {
  SCOPED_TRACE(detail::text(routine, ' ', rows, " x ", cols));
  Random random(routine);
  const Entries values = read(matrix(rows, cols, uniform(random)));
  const Entries dominant = [&](Index i, Index j) {
    return values(i, j) + Value(i == j ? cols : 0);
  };
  const auto a = matrix(cols, cols, dominant), b = matrix(rows, cols, values);
  const auto space = new_instance();
  const auto run_from_inputs = [&](const std::function<void()>& run) {
    write(a, dominant);
    write(b, values);
    Kokkos::fence();
    run();
    Kokkos::fence();
  };
  Kokkos::fence();
  const CapturedGraph graph(*space, [&] { queue(*space, a, b); });
  release_workspace();
  run_from_inputs([&] { queue(*space, a, b); });
  const Entries expected_a = read(a), expected_b = read(b);
  for (int round = 0; round < 2; ++round) {
    run_from_inputs([&] { graph.launch(*space); });
    EXPECT_TRUE(has(a, expected_a));
    EXPECT_TRUE(has(b, expected_b));
  }
}

TEST(StreamCapture, SolvesAndFactorizationsReplay) {
  using Matrix = const Dense<>&;
  for (const auto& [rows, cols] : {std::pair<Index, Index>(20001, 12), {700, 700}}) {
    const Kokkos::View<int*> pivots("pivots", cols);
    const Kokkos::View<int> status("status");
    const Kokkos::View<double*> tau("tau", cols);
    expect_replay_equals_call("trsm", rows, cols, [](const auto& space, Matrix a, Matrix b) {
      trsm(space, "R", "U", "N", "N", 1.0, a, b);
      trmm(space, "R", "L", "T", "U", 1.0, a, b);
    });
    expect_replay_equals_call("potrf", rows, cols, [&](const auto& space, Matrix a, Matrix b) {
      syrk(space, "L", "T", 1.0, b, 1.0, a);
      potrf(space, "L", a, status);
    });
    expect_replay_equals_call("gesv", cols, cols, [&](const auto& space, Matrix a, Matrix b) {
      gesv(space, b, a, pivots, status);
    });
    expect_replay_equals_call("geqrf", rows, cols, [&](const auto& space, Matrix, Matrix b) {
      geqrf(space, b, tau);
      gegqr(space, b.extent(1), b, tau);
    });
  }
  const Kokkos::View<int> rank("rank");
  expect_replay_equals_call("orthogonalize", 20001, 12, [&](const auto& space, Matrix a, Matrix b) {
    const auto q = block(b, 0, 0, 20001, 8), x = block(b, 0, 8, 20001, 4);
    orthogonalize(space, block(b, 0, 0, 20001, 0), q, block(a, 0, 0, 0, 8), block(a, 0, 0, 8, 8),
                  rank);
    orthogonalize(space, q, x, block(a, 0, 8, 8, 4), block(a, 8, 8, 4, 4), rank);
  });
}

}  // namespace
}  // namespace inlay::test
#endif
