#pragma once

// Real and complex arithmetic under one interface, on scalars and on SIMD vectors. The linkage rule
// of arch/simd.hpp applies.

#include "arch/simd.hpp"
#include "inlay/detail/integer.hpp"

namespace inlay::triangular {

/// Complex vectors have the interleaved layout of memory.
template <class Isa, class R, int ComponentCount>
struct Elements {
  using Real = R;
  using Simd = arch::Simd<Isa, Real>;
  using Vector = typename Simd::Vector;
  using Bits = decltype(Vector{} < Vector{});
  static constexpr int component_count = ComponentCount;
  static constexpr bool is_complex = ComponentCount == 2;
  static constexpr int lanes = Simd::lanes / ComponentCount;
  static constexpr Index bytes = ComponentCount * sizeof(Real);
  static constexpr Index vector_bytes = Simd::bytes;

  /// One element. A real one ignores `imag`.
  struct Number {
    Real real, imag;

    INLAY_SIMD_INLINE static Number load(const char* source) {
      return {Simd::load_scalar(source), is_complex ? Simd::load_scalar(source + sizeof(Real)) : 0};
    }

    INLAY_SIMD_INLINE void store(char* destination) const {
      reinterpret_cast<Real*>(destination)[0] = real;
      if (is_complex) reinterpret_cast<Real*>(destination)[1] = imag;
    }

    INLAY_SIMD_INLINE Real get_one_norm() const {
      return get_magnitude(real) + get_magnitude(imag);
    }

    /// A zero imaginary part becomes +0.
    INLAY_SIMD_INLINE Number conjugate() const { return {real, is_complex ? 0 - imag : 0}; }
    INLAY_SIMD_INLINE Number operator+(Number y) const { return {real + y.real, imag + y.imag}; }
    INLAY_SIMD_INLINE Number operator-(Number y) const { return {real - y.real, imag - y.imag}; }
    INLAY_SIMD_INLINE Number operator*(Real y) const {
      return {real * y, is_complex ? imag * y : 0};
    }

    INLAY_SIMD_INLINE Number operator*(Number y) const {
      if (!is_complex) return {real * y.real, 0};
      return {real * y.real - imag * y.imag, real * y.imag + imag * y.real};
    }
  };

  /// Multiplies a complex vector by i, or by -i to conjugate the other factor of a product.
  class Rotation {
   public:
    INLAY_SIMD_INLINE explicit Rotation(bool conjugates = false)
        : signs_(conjugates ? Simd::alternate(0, -0.F) : Simd::alternate(-0.F, 0)) {}

    INLAY_SIMD_INLINE Vector operator()(Vector x) const {
      return Vector(Bits(Simd::swap_pairs(x)) ^ Bits(signs_));
    }

   private:
    Vector signs_;
  };

  INLAY_SIMD_INLINE static Vector multiply(Vector x, Number y, Rotation rotate = Rotation()) {
    return is_complex ? Simd::fma(rotate(x), Simd::broadcast(y.imag), x * y.real) : x * y.real;
  }

  /// sum - x y
  INLAY_SIMD_INLINE static Vector subtract_product(Vector sum, Vector x, Number y) {
    sum = Simd::fma(x, -Simd::broadcast(y.real), sum);
    return is_complex ? Simd::fma(Rotation()(x), -Simd::broadcast(y.imag), sum) : sum;
  }

  /// Between this and its reciprocal, the square of a number is normal.
  static constexpr auto max_invertible = static_cast<Real>(sizeof(Real) == 4 ? 0x1p60 : 0x1p500);

  /// Divides by d as (x scale) value. `scale` is a power of two, and is 1 unless 1 / d or the
  /// squared modulus of d could be out of range. x scale is out of range only if x / d is.
  struct Reciprocal {
    Number value;
    Real scale;
  };

  INLAY_SIMD_INLINE static Reciprocal invert(Number d) {
    constexpr Real limit = max_invertible;
    Real size = get_magnitude(d.real), scale = 1;
    if (is_complex && __builtin_isless(size, get_magnitude(d.imag))) size = get_magnitude(d.imag);
    if (__builtin_isless(size, 1 / limit) || __builtin_isgreater(size, limit)) [[unlikely]] {
      scale = choose_scale(size);
      d = d * scale;
    }
    if (!is_complex) return {{1 / d.real, 0}, scale};
    const Real squared_modulus = d.real * d.real + d.imag * d.imag;
    return {{d.real / squared_modulus, -d.imag / squared_modulus}, scale};
  }

 private:
  INLAY_SIMD_INLINE static Real get_magnitude(Real x) {
    if constexpr (sizeof(Real) == 4) return __builtin_fabsf(x);
    return __builtin_fabs(x);
  }

  /// A normal number that brings `size` toward 1, and not past it.
  [[gnu::noinline]] static Real choose_scale(double size) {
    constexpr int max_shift = sizeof(Real) == 4 ? 100 : 1000;
    if (size == 0 || __builtin_isinf(size)) return 1;
    const int shift = size < 1 ? -1 - __builtin_ilogb(size) : -__builtin_ilogb(size);
    return static_cast<Real>(__builtin_ldexp(1, shift > max_shift    ? max_shift
                                                : shift < -max_shift ? -max_shift
                                                                     : shift));
  }
};

}  // namespace inlay::triangular
