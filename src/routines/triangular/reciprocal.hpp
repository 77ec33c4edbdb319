#pragma once

#include <cfloat>
#include <cmath>

#include "inlay/collective/number.hpp"

namespace inlay::triangular {

template <class T>
INLAY_FUNCTION T multiply(const T& x, const T& y) {
  if constexpr (kernels::is_complex<T>) {
    return T(std::fma(-x.imag(), y.imag(), x.real() * y.real()),
             std::fma(x.imag(), y.real(), x.real() * y.imag()));
  } else {
    return x * y;
  }
}

/// 1 / d, as `value * scale`. The scale is a power of two, and is 1 unless 1 / d would overflow or
/// be subnormal.
template <class T>
struct Reciprocal {
  using Real = kernels::RealOf<T>;

  T value;
  Real scale;

  INLAY_FUNCTION static Reciprocal invert(const T& d) {
    constexpr bool is_float = sizeof(Real) == sizeof(float);
    constexpr Real min_normal = is_float ? FLT_MIN : DBL_MIN;
    constexpr Real subnormal_scale = is_float ? 0x1p26 : 0x1p55;
    Real magnitude = std::fabs(kernels::Number<T>::get_component(d, 0));
    if constexpr (kernels::is_complex<T>) magnitude = std::fmax(magnitude, std::fabs(d.imag()));
    const Real factor = magnitude > 1 / (8 * min_normal)           ? Real(1) / 32
                        : magnitude < min_normal && magnitude != 0 ? subnormal_scale
                                                                   : Real(1);
    return {invert_normal(d * factor), factor};
  }

  /// x / d.
  INLAY_FUNCTION T apply(const T& x) const { return multiply(x * scale, value); }

 private:
  /// Smith's algorithm, which squares neither component.
  INLAY_FUNCTION static T invert_normal(const T& d) {
    if constexpr (kernels::is_complex<T>) {
      const bool is_real_larger = std::fabs(d.real()) >= std::fabs(d.imag());
      const Real large = is_real_larger ? d.real() : d.imag();
      const Real small = is_real_larger ? d.imag() : d.real();
      const Real ratio = small / large;
      const Real inverse = 1 / std::fma(small, ratio, large);
      return is_real_larger ? T(inverse, -ratio * inverse) : T(ratio * inverse, -inverse);
    } else {
      return 1 / d;
    }
  }
};

}  // namespace inlay::triangular
