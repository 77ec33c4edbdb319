#pragma once

// For tests of the host kernels of the solves and factorizations.

#include "support/host_problems.hpp"
#include "support/host_threads.hpp"

namespace inlay::test {

/// Also pins the triangular and factorization components of the instruction set.
class PinnedHostRoutines : public PinnedHostKernels {
 protected:
  void SetUp() override {
    PinnedHostKernels::SetUp();
    if (IsSkipped()) return;
    pinned_routines_.emplace([&](Settings& s) {
      for (const char* family : {"triangular.", "cholesky.", "lu.", "factored_solve."}) {
        for (const Type type : blas_types)
          s.pin.push_back(detail::text(family, type, '.', GetParam()));
      }
    });
  }

  /// `compute()` returns the result of a call on finite data. With the default workspace cap and
  /// with none, it must raise no exception, stay within 16 KiB of stack, and give the bits of one
  /// thread.
  template <class Compute>
  static void expect_execution_contract(const Compute& compute) {
    for (const std::size_t cap : {Settings().workspace_cap, std::size_t{0}}) {
      SCOPED_TRACE(detail::text("workspace_cap = ", cap));
      const ScopedSettings capped([&](Settings& s) { s.workspace_cap = cap; });
      decltype(compute()) expected, actual;
      // A call from inside a kernel runs on the calling thread.
      Kokkos::parallel_for(Kokkos::RangePolicy<DefaultHost>(0, 1),
                           [&](int) { expected = compute(); });
      EXPECT_TRUE(raises_no_exception([&] { actual = compute(); }));
      EXPECT_TRUE(actual == expected);
#ifdef __OPTIMIZE__  // the frames of nested calls are several times as large otherwise
      EXPECT_LE(measure_stack_bytes([&] { compute(); }), std::size_t{16} << 10);
#endif
    }
  }

 private:
  std::optional<ScopedSettings> pinned_routines_;
};

/// Uniform in [-1, 1).
inline std::vector<double> make_random_values(Index count) {
  Random random("host routines");
  std::vector<double> values(count);
  for (double& value : values) value = 2 * random.fraction() - 1;
  return values;
}

}  // namespace inlay::test
