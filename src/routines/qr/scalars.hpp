#pragma once

// The scalar arithmetic of QR, for the host and the GPU.

#include <cfloat>

#include "inlay/arch/reciprocal_sqrt.hpp"
#include "inlay/collective/element_access.hpp"

namespace inlay::qr {

using kernels::add_product;
using kernels::load;
using kernels::Number;
using kernels::RealOf;
using kernels::store;

/// The host's SIMD kernels add up to this many rows in the precision of the elements. A longer sum
/// could stall, or lose too much to subnormal products.
inline constexpr Index max_simd_rows = 8192;

/// A sum of squares in [min_sum, max_sum] has lost nothing to underflow, and is far from overflow.
/// Any other sum of up to 2^40 finite squares, unless all are zero, is normal and finite once the
/// elements are multiplied by `rescale` or divided by it.
template <class Real>
struct Range {
  static constexpr bool is_float = sizeof(Real) == 4;
  static constexpr Real epsilon = is_float ? FLT_EPSILON : DBL_EPSILON;
  static constexpr Real min_normal = is_float ? FLT_MIN : DBL_MIN;
  static constexpr Real max_finite = is_float ? FLT_MAX : DBL_MAX;
  static constexpr Real min_sum = is_float ? 0x1p-70 : 0x1p-800;
  static constexpr Real max_sum = is_float ? 0x1p100 : 0x1p800;
  static constexpr Real rescale = is_float ? 0x1p88 : 0x1p600;

  /// The power of two by which to multiply the elements whose squares add up to `sum`.
  INLAY_FUNCTION static Real get_factor(Real sum) {
    return sum < min_sum ? +rescale : sum <= max_sum ? Real(1) : 1 / rescale;
  }
};

template <class T>
INLAY_FUNCTION RealOf<T> get_real(const T& x) {
  return Number<T>::get_component(x, 0);
}

template <class T>
INLAY_FUNCTION RealOf<T> get_imag(const T& x) {
  return kernels::is_complex<T> ? Number<T>::get_component(x, 1) : 0;
}

template <class T>
INLAY_FUNCTION T get_conjugate(const T& x) {
  return kernels::conjugate_if(true, x);
}

template <class T>
INLAY_FUNCTION RealOf<T> get_squared_modulus(const T& x) {
  if constexpr (kernels::is_complex<T>) {
    return x.real() * x.real() + x.imag() * x.imag();
  } else {
    return x * x;
  }
}

/// The squared modulus of `x` must be in range, unless `x` is real.
template <class T>
INLAY_FUNCTION T get_reciprocal(const T& x) {
  if constexpr (kernels::is_complex<T>) {
    const bool is_real = x.imag() == 0;
    const RealOf<T> inverse = 1 / (is_real ? x.real() : get_squared_modulus(x));
    return is_real ? T(inverse) : get_conjugate(x) * inverse;
  } else {
    return 1 / x;
  }
}

/// sum += x y. Host code is compiled for processors without FMA, where std::fma is a call.
template <class T>
INLAY_FUNCTION void multiply_add(T& sum, const T& x, const T& y) {
  INLAY_ON_DEVICE(add_product(sum, x, y);)
  INLAY_ON_HOST(sum += x * y;)
}

}  // namespace inlay::qr
