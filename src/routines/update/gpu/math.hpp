#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "inlay/collective/number.hpp"

namespace inlay::elementwise {

/// The Math of formulas.hpp, on one number.
template <class T>
struct ScalarMath {
  using Real = kernels::RealOf<T>;
  static constexpr bool is_complex = kernels::is_complex<T>;

  bool conjugates;

  INLAY_FUNCTION static T scale_by_nonzero(T factor, T x) {
    return is_complex && factor == T(1) ? x : factor * x;
  }

  INLAY_FUNCTION static T scale(T factor, T x) {
    return factor == T() ? -T() : scale_by_nonzero(factor, x);
  }

  INLAY_FUNCTION static T scale_add(T factor, T x, T sum) {
    if (factor == T()) return sum;
    if (is_complex && factor == T(1)) return sum + x;
    kernels::add_product(sum, factor, x);
    return sum;
  }

  INLAY_FUNCTION static T clear_if_zero(T first_factor, T second_factor, T x) {
    return first_factor == T() && second_factor == T() ? T() : x;
  }

  INLAY_FUNCTION T multiply(T x, T y) const { return multiply_add(x, y, -T()); }

  INLAY_FUNCTION T multiply_add(T x, T y, T sum) const {
    kernels::add_product(sum, x, kernels::conjugate_if(conjugates, y));
    return sum;
  }

  INLAY_FUNCTION static T get_magnitude(T x) {
    if constexpr (is_complex) {
      if (std::fabs(x.real()) == infinity || std::fabs(x.imag()) == infinity) return T(infinity);
      const Real unit = get_binary_scale(x);
      return T(std::sqrt(get_squared_modulus(x * invert_unit(unit))) * unit);
    } else {
      return std::fabs(x);
    }
  }

  INLAY_FUNCTION static T get_reciprocal(T x) {
    if constexpr (is_complex) {
      const Real inverse_unit = invert_unit(get_binary_scale(x));
      const T scaled = x * inverse_unit;
      const Real square = get_squared_modulus(scaled);
      // 1 / 0 is (Inf, NaN), as for Kokkos::complex and std::complex.
      const Real numerator = square == 0 ? 1 : scaled.real();
      return T(numerator / square, -scaled.imag() / square) * inverse_unit;
    } else {
      return 1 / x;
    }
  }

 private:
  using Bits = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
  static constexpr Real infinity = std::numeric_limits<Real>::infinity();
  static constexpr Bits exponent_one = Bits{1} << (std::numeric_limits<Real>::digits - 1);
  static constexpr Bits exponent_mask = (~Bits{0} >> 1) - (exponent_one - 1);

  /// A power of two near the larger part of `x`. It and its inverse are normal numbers.
  INLAY_FUNCTION static Real get_binary_scale(T x) {
    const Bits exponent = detail::max(detail::bit_cast<Bits>(x.real()) & exponent_mask,
                                      detail::bit_cast<Bits>(x.imag()) & exponent_mask);
    return detail::bit_cast<Real>(
        detail::min(detail::max(exponent, exponent_one), exponent_mask - 2 * exponent_one));
  }

  INLAY_FUNCTION static Real invert_unit(Real unit) {
    return detail::bit_cast<Real>(exponent_mask - exponent_one - detail::bit_cast<Bits>(unit));
  }

  INLAY_FUNCTION static Real get_squared_modulus(T x) {
    return std::fma(x.real(), x.real(), x.imag() * x.imag());
  }
};

}  // namespace inlay::elementwise
