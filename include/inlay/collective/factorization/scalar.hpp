#pragma once

// The scalar steps of the factorizations, for the host and for GPUs.

#include <cmath>

#include "inlay/arch/reciprocal.hpp"
#include "inlay/collective/number.hpp"

namespace inlay::kernels {

/// LAPACK's measure for the choice of a pivot.
template <class T>
INLAY_FUNCTION RealOf<T> get_pivot_magnitude(const T& x) {
  if constexpr (is_complex<T>) {
    return std::fabs(x.real()) + std::fabs(x.imag());
  } else {
    return std::fabs(x);
  }
}

/// `condition ? x : y` by component. Clang would select between addresses, and so keep both in
/// memory.
template <class T>
INLAY_FUNCTION T select_value(bool condition, const T& x, const T& y) {
  const RealOf<T> x_real = Number<T>::get_component(x, 0), x_imag = Number<T>::get_component(x, 1);
  const RealOf<T> y_real = Number<T>::get_component(y, 0), y_imag = Number<T>::get_component(y, 1);
  return Number<T>::from_components(condition ? x_real : y_real, condition ? x_imag : y_imag);
}

/// Divides by a pivot by multiplication. A power of two first brings a tiny or huge pivot into the
/// range where its reciprocal and its squared modulus are normal numbers. Zero divides as one.
template <class T>
class PivotDivisor {
  using Real = RealOf<T>;

 public:
  INLAY_FUNCTION explicit PivotDivisor(const T& pivot) {
    constexpr bool is_float = sizeof(Real) == 4;
    constexpr auto limit = static_cast<Real>(is_float ? 0x1p60 : 0x1p500);
    constexpr auto up = static_cast<Real>(is_float ? 0x1p90 : 0x1p600);
    constexpr auto down = static_cast<Real>(is_float ? 0x1p-68 : 0x1p-524);
    const Real magnitude = get_pivot_magnitude(pivot);
    is_zero_ = magnitude == 0;
    scale_ = is_zero_ ? 1 : magnitude < 1 / limit ? up : magnitude > limit ? down : 1;
    const T scaled = select_value(is_zero_, T(1), pivot * scale_);
    if constexpr (is_complex<T>) {
      const Real factor = arch::get_normal_reciprocal(
          std::fma(scaled.real(), scaled.real(), scaled.imag() * scaled.imag()));
      reciprocal_ = T(scaled.real() * factor, -scaled.imag() * factor);
    } else {
      reciprocal_ = arch::get_normal_reciprocal(scaled);
    }
  }

  INLAY_FUNCTION bool is_zero() const { return is_zero_; }

  /// `x` may be complex where the pivot is real.
  template <class Dividend>
  INLAY_FUNCTION Dividend divide(const Dividend& x) const {
    return x * scale_ * reciprocal_;
  }

 private:
  T reciprocal_;
  Real scale_;
  bool is_zero_;
};

/// LAPACK's `info` for a panel that starts at column `offset`. One thread at a time uses it, in the
/// order of the columns.
struct PanelStatus {
  int* info = nullptr;  ///< May be null
  int offset = 0;

  INLAY_FUNCTION void initialize() const {
    if (info != nullptr && offset == 0) *info = 0;
  }

  INLAY_FUNCTION void report_failure(int col) const {
    if (info != nullptr && *info == 0) *info = offset + col + 1;
  }
};

}  // namespace inlay::kernels
