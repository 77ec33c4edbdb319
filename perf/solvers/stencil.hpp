#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace perf {

using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft>;
using Vector = Kokkos::View<double*, Kokkos::LayoutLeft>;

/// The 7-point Laplacian with helical boundaries, plus a diagonal. The neighbours of unknown i are
/// i +- 1, i +- s and i +- s^2, where s is the cube root of the order.
class Stencil {
 public:
  /// The Laplacian plus `shift` I. Its condition number is at most 1 + 12 / `shift`.
  static Stencil make_shifted(std::int64_t order, double shift);

  /// The Laplacian with `count` negative diagonal entries, each of which separates one eigenvalue
  /// from the lower end of the spectrum.
  static Stencil make_with_wells(std::int64_t order, int count);

  std::int64_t get_order() const { return static_cast<std::int64_t>(diagonal_.size()); }

  /// y = A x
  void apply(const Matrix& x, const Matrix& y) const;

 private:
  Vector diagonal_;
};

/// Values in [-1, 1) that depend only on the position.
void fill_pseudorandom(const Matrix& x);

}  // namespace perf
