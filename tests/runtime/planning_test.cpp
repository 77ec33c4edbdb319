// A GPU call's host code runs under the application's floating-point traps.

#include <cfenv>

#include "inlay/inlay.hpp"
#include "support/vectors.hpp"

namespace inlay::test {
namespace {

template <class T>
void expect_no_exception_flags(Random& random) {
  const Kokkos::View<T*> memory("memory", 3 << 20);
  for (int round = 0; round < scaled(200); ++round) {
    const auto get_extent = [&] { return random.log_between(1, 1025) - 1; };
    const Index m = get_extent(), n = get_extent(), k = get_extent();
    const Dense<T> a(memory.data(), m, k), b(memory.data() + (1 << 20), k, n),
        c(memory.data() + (2 << 20), m, n);
    const Kokkos::View<T*> sums(c.data(), k);
    std::feclearexcept(FE_ALL_EXCEPT);
    gemm("N", "N", 1, a, b, round % 2, c);
    inlay::sum(sums, a);
    ASSERT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0)
        << type_of<T> << ' ' << m << " x " << n << " x " << k;
  }
}

TEST(Planning, RaisesNoFloatingPointException) {
  Random random("planning");
  expect_no_exception_flags<double>(random);
  expect_no_exception_flags<float>(random);
}

}  // namespace
}  // namespace inlay::test
