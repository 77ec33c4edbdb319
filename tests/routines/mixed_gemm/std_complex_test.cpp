// Views of std::complex. Each starts at 8 modulo 16, where a Kokkos::complex<double> cannot.

#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas3_gemm.hpp>
#include <complex>

#include "inlay/inlay.hpp"
#include "support/matrices.hpp"

namespace inlay::test {
namespace {

using StdComplex = std::complex<double>;

/// Device code cannot construct a std::complex, so the elements are read and written as pairs.
class MisalignedMatrix {
 public:
  Kokkos::View<StdComplex**, Kokkos::LayoutLeft, Kokkos::MemoryUnmanaged> view;

  MisalignedMatrix(Index rows, Index cols, StdComplex value)
      : memory_(matrix(2 * rows * cols + 1, 1, [value](Index i, Index /*j*/) {
          return i % 2 == 1 ? value.real() : value.imag();
        })) {
    view = decltype(view)(reinterpret_cast<StdComplex*>(memory_.data() + 1), rows, cols);
  }

  auto get_column() const { return Kokkos::subview(view, Kokkos::ALL, 0); }

  testing::AssertionResult has_entries(const Entries& expected) const {
    const Index rows = view.extent_int(0);
    const auto get_element = [rows, parts = read(memory_)](Index i, Index j) {
      const Index offset = 1 + 2 * (i + j * rows);
      return Value(parts(offset, 0).real(), parts(offset + 1, 0).real());
    };
    return same_entries(rows, view.extent_int(1), get_element, expected);
  }

 private:
  Dense<> memory_;
};

TEST(StdComplex, NormDoesNotOverflow) {
  const MisalignedMatrix x(1, 1, {3e200, 4e200});
  static_assert(std::is_same_v<decltype(KokkosBlas::nrm2(x.get_column())), double>);
  EXPECT_DOUBLE_EQ(KokkosBlas::nrm2(x.get_column()), 5e200);
}

TEST(StdComplex, ReductionsReturnIt) {
  const MisalignedMatrix x(1000, 3, {3, 4}), y(1000, 3, {0, 1}), results(3, 1, {});
  static_assert(
      std::is_same_v<decltype(KokkosBlas::dot(x.get_column(), y.get_column())), StdComplex>);
  EXPECT_EQ(KokkosBlas::dot(x.get_column(), y.get_column()), StdComplex(4000, 3000));
  EXPECT_EQ(sum(x.get_column()), StdComplex(3000, 4000));
  EXPECT_EQ(nrm1(x.get_column()), 7000);
  EXPECT_EQ(nrminf(x.get_column()), 5);
  dot(results.get_column(), x.view, y.view);
  EXPECT_TRUE(results.has_entries(constant({4000, 3000})));
}

TEST(StdComplex, ProductsTakeItAsElementsAndFactors) {
  constexpr Index n = 70;
  const MisalignedMatrix a(n, n, {1, 2}), c(n, n, {1, 1}), y(n, 1, {});
  KokkosBlas::gemm("C", "N", StdComplex(0, 1), a.view, a.view, StdComplex(2), c.view);
  EXPECT_TRUE(c.has_entries(constant({2, 2 + 5 * n})));
  herk("L", "N", 1, a.view, 0, c.view);
  EXPECT_TRUE(c.has_entries([](Index i, Index j) { return i >= j ? 5 * n : Value(2, 2 + 5 * n); }));
  gemv("N", Kokkos::complex<double>(0, 1), a.view, a.get_column(), 0, y.get_column());
  EXPECT_TRUE(y.has_entries(constant({-4 * n, -3 * n})));
  gemm("N", "N", StdComplex(0, 1), matrix(n, n, constant(1)), a.view, 0, c.view);
  EXPECT_TRUE(c.has_entries(constant({-2 * n, n})));
}

TEST(StdComplex, MixesWithKokkosComplex) {
  const auto x = matrix<Dense<Kokkos::complex<double>>>(1000, 2, constant({1, 2}));
  const MisalignedMatrix y(1000, 2, {1, 1});
  axpby(StdComplex(0, 1), x, Kokkos::complex<double>(2, 0), y.view);
  EXPECT_TRUE(y.has_entries(constant({0, 3})));
}

}  // namespace
}  // namespace inlay::test
