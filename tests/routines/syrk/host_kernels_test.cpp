// syrk on the host's small GEMM, at every position of the diagonal within a register block.

#include "inlay/syrk.hpp"
#include "support/host_routines.hpp"

namespace inlay::test {
namespace {

class HostSyrk : public PinnedHostRoutines {
 protected:
  ScopedSettings pin_syrk() const {
    return ScopedSettings([&](Settings& s) {
      for (const Type type : blas_types)
        s.pin.push_back(detail::text("syrk.", type, '.', GetParam()));
    });
  }

  /// Small integers make every result exact.
  template <class T>
  void expect_exact_triangle(Index order, Part part, bool is_a_row_major,
                             bool is_c_row_major) const {
    constexpr Index depth = 5;
    std::vector<T> a_values(order * depth), c_values(order * order, 7);
    for (Index e = 0; e < order * depth; ++e) a_values[e] = static_cast<T>(e % 11 - 5);
    const Matrix a = make_matrix(a_values, order, depth, is_a_row_major);
    const Matrix c = make_matrix(c_values, order, order, is_c_row_major);
    const SyrkProblem problem{"test", a, c, {2}, {-1}, part};
    run(space, problem);
    for (Index i = 0; i < order; ++i) {
      for (Index j = 0; j < order; ++j) {
        T sum = 0;
        for (Index l = 0; l < depth; ++l) sum += a.as<T>()(i, l) * a.as<T>()(j, l);
        ASSERT_EQ(c.as<T>()(i, j), contains(part, i, j) ? 2 * sum - 7 : 7)
            << problem << " at " << i << ", " << j;
      }
    }
  }
};

TEST_P(HostSyrk, UpdatesExactlyTheTriangleOfEverySmallOrder) {
  const ScopedSettings pinned = pin_syrk();
  for (Index order = 1; order <= 70; ++order) {
    for (int variant = 0; variant < 8; ++variant) {
      const Part part = variant % 2 == 0 ? Part::lower : Part::upper;
      expect_exact_triangle<float>(order, part, variant / 2 % 2 == 1, variant / 4 == 1);
      expect_exact_triangle<double>(order, part, variant / 2 % 2 == 1, variant / 4 == 1);
    }
  }
}

TEST_P(HostSyrk, KeepsTheExecutionContract) {
  const ScopedSettings pinned = pin_syrk();
  constexpr Index order = 21, depth = 19;
  std::vector<double> a_values = make_random_values(order * depth);
  for (const bool by_rows : {false, true}) {
    expect_execution_contract([&] {
      std::vector<double> c_values(order * order, 1);
      run(space, SyrkProblem{"test",
                             make_matrix(a_values, order, depth, by_rows),
                             make_matrix(c_values, order, order),
                             {1},
                             {1},
                             Part::lower});
      return c_values;
    });
  }
}

INSTANTIATE_TEST_SUITE_P(, HostSyrk, testing::Values("avx512", "avx2", "baseline"),
                         get_parameter_name);

}  // namespace
}  // namespace inlay::test
