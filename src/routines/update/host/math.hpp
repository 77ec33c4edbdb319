#pragma once

#include <type_traits>

#include "arch/simd.hpp"

namespace inlay::elementwise {

/// The Math of formulas.hpp, on SIMD vectors. Complex numbers take pairs of lanes. Every lane gets
/// the same operations, so a result does not depend on its position, nor on the partition.
template <class Isa, class R, bool IsComplex>
class VectorMath {
 public:
  using Real = R;
  using Simd = arch::Simd<Isa, Real>;
  using Value = typename Simd::Vector;
  static constexpr bool is_complex = IsComplex;
  static constexpr int element_bytes = (is_complex ? 2 : 1) * sizeof(Real);

  INLAY_SIMD_INLINE explicit VectorMath(bool conjugates)
      : conjugate_signs_(Bits(Simd::alternate(0, conjugates ? -Real() : Real()))) {}

  /// One element, in all lanes.
  INLAY_SIMD_INLINE static Value broadcast(const char* element) {
    const Real real = Simd::load_scalar(element);
    if constexpr (!is_complex) return Simd::broadcast(real);
    return Simd::alternate(real, Simd::load_scalar(element + sizeof(Real)));
  }

  INLAY_SIMD_INLINE static Value scale_by_nonzero(Value factor, Value x) {
    return Factor(factor).add_imaginary_term(x, get_real(factor) * x);
  }

  INLAY_SIMD_INLINE static Value scale(Value factor, Value x) {
    const Factor f(factor);
    return f.add_imaginary_term(x, f.real * mask(x, f.is_nonzero));
  }

  INLAY_SIMD_INLINE static Value scale_add(Value factor, Value x, Value sum) {
    const Factor f(factor);
    return f.add_imaginary_term(x, Simd::fma(f.real, mask(x, f.is_nonzero), sum));
  }

  INLAY_SIMD_INLINE static Value clear_if_zero(Value first_factor, Value second_factor, Value x) {
    return mask(x, Factor(first_factor).is_nonzero | Factor(second_factor).is_nonzero);
  }

  INLAY_SIMD_INLINE Value multiply(Value x, Value y) const {
    return add_imaginary_term(x, y, x * get_real(y));
  }

  INLAY_SIMD_INLINE Value multiply_add(Value x, Value y, Value sum) const {
    return add_imaginary_term(x, y, Simd::fma(x, get_real(y), sum));
  }

  INLAY_SIMD_INLINE static Value get_magnitude(Value x) {
    const Value absolute = mask(x, ~Bits(-Value{}));
    if constexpr (!is_complex) return absolute;
    const Value unit = get_binary_scale(x), square = get_squared_modulus(x * invert_unit(unit));
    Value root{};
    INLAY_SIMD_UNROLL
    for (int lane = 0; lane < Simd::lanes; lane += 2) {
      root[lane] = sizeof(Real) == 4 ? __builtin_sqrtf(square[lane]) : __builtin_sqrt(square[lane]);
    }
    const Bits is_infinite = (absolute == infinity) | (Simd::swap_pairs(absolute) == infinity);
    return is_infinite ? Simd::alternate(infinity, 0) : root * unit;
  }

  INLAY_SIMD_INLINE static Value get_reciprocal(Value x) {
    if constexpr (!is_complex) return 1 / x;
    const Value inverse_unit = invert_unit(get_binary_scale(x)), scaled = x * inverse_unit;
    const Value square = get_squared_modulus(scaled);
    // 1 / 0 is (Inf, NaN), as for Kokkos::complex and std::complex.
    const Value numerator = square == 0 ? Simd::alternate(1, 0) : scaled * Simd::alternate(1, -1);
    return numerator / square * inverse_unit;
  }

 private:
  using Bits = decltype(Value{} < Value{});
  static constexpr Real infinity = __builtin_inf();
  static constexpr Real min_normal = sizeof(Real) == 4 ? __FLT_MIN__ : Real(__DBL_MIN__);

  INLAY_SIMD_INLINE static Value mask(Value x, Bits bits) { return Value(Bits(x) & bits); }

  INLAY_SIMD_INLINE static Value get_real(Value x) {
    return is_complex ? Simd::template interleave<1, 0>(x, x) : x;
  }

  /// (-imag, imag) for each element.
  INLAY_SIMD_INLINE static Value get_signed_imag(Value x) {
    return Value(Bits(Simd::template interleave<1, 1>(x, x)) ^ Bits(Simd::alternate(-Real(), 0)));
  }

  /// A factor of 0 or 1 turns the products that it does not need into (-0) (+0), without a branch.
  struct Factor {
    Value real, signed_imag;
    Bits is_nonzero, has_imaginary_term;

    INLAY_SIMD_INLINE explicit Factor(Value factor)
        : real(get_real(factor)),
          signed_imag(is_complex ? get_signed_imag(factor) : Value{}),
          is_nonzero((real != 0) | (signed_imag != 0)),
          has_imaginary_term(is_nonzero & ((real != 1) | (signed_imag != 0))) {
      real = Value(Bits(real) | (~is_nonzero & Bits(-Value{})));
      signed_imag = Value(Bits(signed_imag) | (~has_imaginary_term & Bits(-Value{})));
    }

    INLAY_SIMD_INLINE Value add_imaginary_term(Value x, Value sum) const {
      if constexpr (!is_complex) return sum;
      return Simd::fma(signed_imag, mask(Simd::swap_pairs(x), has_imaginary_term), sum);
    }
  };

  INLAY_SIMD_INLINE Value add_imaginary_term(Value x, Value y, Value sum) const {
    if constexpr (!is_complex) return sum;
    return Simd::fma(Simd::swap_pairs(x), get_signed_imag(Value(Bits(y) ^ conjugate_signs_)), sum);
  }

  /// A power of two near the larger part of each element. It and its inverse are normal numbers.
  /// The exponent fields alone are never NaN, so comparing them raises no exception.
  INLAY_SIMD_INLINE static Value get_binary_scale(Value x) {
    const Value own = mask(x, Bits(Simd::broadcast(infinity))), other = Simd::swap_pairs(own);
    const Value low = Simd::broadcast(min_normal), high = Simd::broadcast(1 / min_normal);
    const Value larger = own < other ? other : own, raised = larger < low ? low : larger;
    return high < raised ? high : raised;
  }

  INLAY_SIMD_INLINE static Value invert_unit(Value unit) {
    const Bits one = Bits(Simd::broadcast(1));
    return Value(one + (one - Bits(unit)));
  }

  INLAY_SIMD_INLINE static Value get_squared_modulus(Value x) {
    const Value squares = x * x;
    return squares + Simd::swap_pairs(squares);
  }

  Bits conjugate_signs_;
};

}  // namespace inlay::elementwise
