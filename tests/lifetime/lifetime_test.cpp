// Kokkos starts and ends once in a process, so this is one test, which runs with INLAY_REPORT=1.

#include <gtest/gtest.h>

#include <regex>

#include "arch/instance.hpp"
#include "inlay/inlay.hpp"
#include "inlay/registry.hpp"
#include "support/errors.hpp"

namespace inlay::test {
namespace {

/// Tracks the workspace bytes that are allocated, through Kokkos Tools callbacks.
struct WorkspaceTracker {
  static inline long bytes = 0;

  template <int Sign>
  static void count(Kokkos_Profiling_SpaceHandle /*space*/, const char* label, const void* /*data*/,
                    std::uint64_t size) {
    if (label == std::string("inlay::workspace")) bytes += Sign * static_cast<long>(size);
  }
};

/// Uses raw pointers, because a View cannot exist while Kokkos is not initialized.
void expect_calls_to_throw() {
  double in = 2, out = 7;
  const Matrix x{&in, 1, 1, 1, 1}, y{&out, 1, 1, 1, 1};
  const auto expect_refused = [](const auto& problem) {
    EXPECT_TRUE(fails_with({"mine", "before Kokkos::initialize or after Kokkos::finalize"},
                           [&] { run(Space(), problem); }));
  };
  expect_refused(Problem{"mine", x, x, y, {1}, {}});
  expect_refused(ReductionProblem{ReductionKind::nrm2, "mine", x, {}, y});
  EXPECT_EQ(out, 7);
}

constexpr int instances = 60;

void expect_no_growth_over_many_instances() {
  const Kokkos::View<double**, Kokkos::LayoutLeft> a("A", 50000, 8), c("C", 8, 8);
  Kokkos::deep_copy(a, 1.0);
  long warm_bytes = 0;
  for (int i = 0; i < instances; ++i) {
    const auto space = new_instance();
    gemm(*space, "T", "N", 1.0, a, a, 0.0, c);
    ASSERT_EQ(nrm2_squared(*space, Kokkos::subview(c, Kokkos::ALL, 0)), 8 * 25e8);
    if (i == 1) warm_bytes = WorkspaceTracker::bytes;
  }
  EXPECT_GT(warm_bytes, 0);
  EXPECT_EQ(WorkspaceTracker::bytes, warm_bytes);
}

/// Computes each column of the output by a nested call.
void run_by_columns(const Call& call) {
  for (Index j = 0; j < call.problem.n(); ++j) {
    Problem column = call.problem;
    column.b = column.b.block(0, j, column.k(), 1);
    column.c = column.c.block(0, j, column.m(), 1);
    run(call, column);
  }
}

constexpr int shape_count = 20;

void make_nested_calls_and_many_shapes() {
  Registry::global().add({"gemm.f32.nesting", builtin_rank_limit, {need::n == 3}, &run_by_columns});
  const Kokkos::View<float**, Kokkos::LayoutLeft> a("A", 3, 1), c("C", 3, 3);
  gemm("N", "T", 1, a, a, 0, c);
  for (int length = 1; length <= shape_count; ++length) sum(Kokkos::View<double*>("x", length));
}

TEST(Lifetime, FromBeforeInitializeToAfterFinalize) {
  expect_calls_to_throw();
  Kokkos::initialize();
  Kokkos::Tools::Experimental::set_allocate_data_callback(&WorkspaceTracker::count<1>);
  Kokkos::Tools::Experimental::set_deallocate_data_callback(&WorkspaceTracker::count<-1>);
  expect_no_growth_over_many_instances();
  make_nested_calls_and_many_shapes();

  testing::internal::CaptureStderr();
  Kokkos::finalize();
  const std::string report = testing::internal::GetCapturedStderr();
  EXPECT_EQ(WorkspaceTracker::bytes, 0) << "finalize frees the workspace";
  const auto expect_row = [&](int call_count, const char* pattern) {
    const std::regex row(
        detail::text("inlay: +", call_count, R"( +\d+\.\d+ +\d+\.\d% +)", pattern, '\n'));
    EXPECT_TRUE(std::regex_search(report, row)) << pattern << '\n' << report;
  };
  expect_row(instances, "gemm f64");
  expect_row(instances, R"(8x50000 R, 50000x8 L -> 8x8 L +gemm\.f64\.[\w.]+)");
  expect_row(instances, "nrm2_squared f64");
  expect_row(instances, R"(8 -> 1 +reduce\.f64\.[\w.]+)");
  expect_row(shape_count, "sum f64");
  expect_row(shape_count - 5, R"(15 other shapes +reduce\.f64\.[\w. ]+)");
  expect_row(1, R"(3, 3 -> 3x3 L +gemm\.f32\.nesting)");
  expect_row(2 * instances + shape_count + 1, "total");
  expect_calls_to_throw();
}

}  // namespace
}  // namespace inlay::test
