#pragma once

// The BLAS reductions as Reducers: see inlay/collective/reduce/reduction.hpp. All accumulate in
// double, so narrower types neither overflow, underflow nor lose small addends.

#include <cfloat>
#include <cmath>

#include "inlay/collective/gemm/epilogue.hpp"
#include "inlay/reduction_problem.hpp"
#include "routines/gemm/gpu/double_output.hpp"
#include "routines/reduction/output.hpp"

namespace inlay::kernels {

template <class T>
using Wide = typename Number<T>::template With<double>;

template <class T>
INLAY_FUNCTION double real_part(const T& x) {
  return convert<Kokkos::complex<double>>(convert<Wide<T>>(x)).real();
}

template <class T>
INLAY_FUNCTION double imag_part(const T& x) {
  return convert<Kokkos::complex<double>>(convert<Wide<T>>(x)).imag();
}

/// The modulus of a complex double is `root` 2^(600 `range`).
struct ScaledModulus {
  double root;
  int range;

  INLAY_FUNCTION explicit ScaledModulus(const Kokkos::complex<double>& x) {
    const double magnitude = std::fabs(x.real()) + std::fabs(x.imag());
    range = magnitude < 0x1p-500 ? -1 : magnitude <= 0x1p500 ? 0 : 1;
    const double real = x.real() * scale(-range);
    const double imag = x.imag() * scale(-range);
    root = std::sqrt(std::fma(real, real, imag * imag));
  }

  INLAY_FUNCTION static double scale(int range) {
    return range > 0 ? 0x1p600 : range < 0 ? 0x1p-600 : 1;
  }
};

template <class T, class V, int Inputs>
struct Additive {
  using Element = T;
  using Value = V;
  static constexpr int inputs = Inputs;

  INLAY_FUNCTION static Value identity() { return {}; }
  INLAY_FUNCTION static void join(Value& sum, const Value& other) { sum += other; }
};

template <class T>
struct SumReducer : Additive<T, Wide<T>, 1> {
  Output output;

  explicit SumReducer(const ReductionProblem& problem) : output(problem.result) {}
  INLAY_FUNCTION static void add(Wide<T>& sum, Index, const T& x) { sum += convert<Wide<T>>(x); }
  INLAY_FUNCTION void finish(Index i, const Wide<T>& sum) const { output.store(i, sum); }
};

template <class T>
struct Nrm1Reducer : Additive<T, double, 1> {
  Output output;

  explicit Nrm1Reducer(const ReductionProblem& problem) : output(problem.result) {}
  INLAY_FUNCTION static void add(double& sum, Index, const T& x) {
    sum += std::fabs(real_part(x));
    if constexpr (is_complex<T>) sum += std::fabs(imag_part(x));
  }
  INLAY_FUNCTION void finish(Index i, double sum) const { output.store(i, sum); }
};

/// dot, and gemv, which is a dot with a shared vector and an epilogue.
template <class T>
struct DotReducer : Additive<T, Wide<T>, 2> {
  static constexpr bool is_product = true;

  Output output;
  Epilogue<T, Wide<T>> epilogue;
  bool is_gemv;
  bool conjugate_x;
  bool conjugate_y;
  bool has_double_output = false;  ///< In a gemv of floats: `epilogue.c` really points to doubles

  explicit DotReducer(const ReductionProblem& problem)
      : output(problem.result),
        epilogue({}, {}, {}),
        is_gemv(false),
        conjugate_x(problem.x.conjugate),
        conjugate_y(problem.y.conjugate) {}

  DotReducer(const Epilogue<T, Wide<T>>& gemv_epilogue, bool conjugates_x, bool conjugates_y)
      : output(Matrix()),
        epilogue(gemv_epilogue),
        is_gemv(true),
        conjugate_x(conjugates_x),
        conjugate_y(conjugates_y),
        has_double_output(std::is_same_v<T, float> && !gemv_epilogue.c_is_float) {}

  INLAY_FUNCTION void add(Wide<T>& sum, Index, const T& x, const T& y) const {
    add_product(sum, conjugate_if(conjugate_x, convert<Wide<T>>(x)),
                conjugate_if(conjugate_y, convert<Wide<T>>(y)));
  }

  /// Conversions to double are slow, so short blocks of products are first summed in float: for
  /// 16-bit types, and for a gemv with a float output. Except for FP16, a block may overflow or
  /// underflow, which shows as a non-finite or near-zero sum.
  static constexpr bool has_add_blocks = sizeof(T) <= 4;

  template <int Slots, class Packed, int Length>
  INLAY_FUNCTION unsigned add_blocks(double (&sums)[Slots],
                                     const Packed (&elements)[2][Length]) const {
    if (sizeof(T) == 4 && (!is_gemv || has_double_output)) return ~0U;
    unsigned pending_slots = 0;
    INLAY_UNROLL
    for (int v = 0; v < Slots; ++v) {
      float block_sum = 0;
      INLAY_UNROLL
      for (int u = 0; u < Length; ++u)
        add_product<float>(block_sum, elements[0][u][v], elements[1][u][v]);
      if (std::is_same_v<T, Half> ||
          (std::fabs(block_sum) >= 0x1p-100F && std::fabs(block_sum) <= FLT_MAX)) {
        sums[v] += block_sum;
      } else {
        pending_slots |= 1U << v;
      }
    }
    return pending_slots;
  }

  INLAY_FUNCTION void prefetch_output(Index i) const {
    if (is_gemv && epilogue.reads_c)
      dispatch_epilogue([i](const auto& to) { arch::prefetch(&to.c(i, 0)); });
  }

  INLAY_FUNCTION void finish(Index i, const Wide<T>& sum) const {
    if (is_gemv) return dispatch_epilogue([&](const auto& to) { to.store_element(i, 0, sum); });
    output.store(i, sum);
  }

 private:
  template <class Action>
  INLAY_FUNCTION void dispatch_epilogue(const Action& action) const {
    dispatch_with_double_output(epilogue, has_double_output,
                                [&](const auto& given) { given.dispatch_output_type(0, action); });
  }
};

/// A sum of squares, at three scales if `Scaled`. One of them is always in range, and it is
/// selected at the end, so no element needs a comparison.
template <bool Scaled>
struct SumOfSquares {
  double sums[Scaled ? 3 : 1] = {};

  INLAY_FUNCTION void add(double x) { add(x, x * 0x1p600); }

  INLAY_FUNCTION void add(double x, [[maybe_unused]] double scaled_up) {
    sums[0] = std::fma(x, x, sums[0]);
    if constexpr (Scaled) {
      sums[1] = std::fma(x * 0x1p-600, x * 0x1p-600, sums[1]);
      sums[2] = std::fma(scaled_up, scaled_up, sums[2]);
    }
  }

  /// A quotient that might be subnormal is computed at a larger scale, to keep its precision.
  INLAY_FUNCTION void add_quotient(double x, double weight) {
    if constexpr (Scaled) {
      const bool tiny = std::fabs(x) < 0x1p-900;
      const double quotient = (tiny ? x * 0x1p100 : x) / weight;
      const double unscaled = tiny ? quotient * 0x1p-100 : quotient;
      add(unscaled, quotient * (tiny ? 0x1p500 : 0x1p600));
    } else {
      add(x / weight);
    }
  }

  INLAY_FUNCTION void operator+=(const SumOfSquares& other) {
    INLAY_UNROLL
    for (int s = 0; s < (Scaled ? 3 : 1); ++s) sums[s] += other.sums[s];
  }

  INLAY_FUNCTION double total() const {
    if constexpr (Scaled) {
      if (sums[0] < 0x1p-900) return sums[2] * 0x1p-600 * 0x1p-600;
    }
    return sums[0];
  }

  INLAY_FUNCTION double root() const {
    if constexpr (Scaled) {
      if (sums[0] > 0x1p1000) return std::sqrt(sums[1]) * 0x1p600;
      if (sums[0] < 0x1p-900) return std::sqrt(sums[2]) * 0x1p-600;
    }
    return std::sqrt(sums[0]);
  }
};

template <class T>
using SquaresOf = SumOfSquares<sizeof(RealOf<T>) == sizeof(double)>;

/// nrm2 with one input and nrm2w with two, and their squares.
template <class T, int Inputs>
struct Nrm2Reducer : Additive<T, SquaresOf<T>, Inputs> {
  Output output;
  bool squared;

  explicit Nrm2Reducer(const ReductionProblem& problem)
      : output(problem.result),
        squared(problem.kind == ReductionKind::nrm2_squared ||
                problem.kind == ReductionKind::nrm2w_squared) {}

  INLAY_FUNCTION static void add(SquaresOf<T>& squares, Index, const T& x) {
    squares.add(real_part(x));
    if constexpr (is_complex<T>) squares.add(imag_part(x));
  }

  INLAY_FUNCTION static void add(SquaresOf<T>& squares, Index, const T& x, const T& w) {
    if constexpr (std::is_same_v<T, Kokkos::complex<float>>) {
      const auto square = [](const T& z) {
        return std::fma(real_part(z), real_part(z), imag_part(z) * imag_part(z));
      };
      squares.sums[0] += square(x) / square(w);
    } else if constexpr (is_complex<T>) {
      // |w| may overflow, or lose precision as a subnormal, so both x and |w| are scaled.
      const ScaledModulus modulus(w);
      const double scale = modulus.range > 0 ? 0.5 : modulus.range < 0 ? 0x1p100 : 1;
      const double weight = modulus.root * (ScaledModulus::scale(modulus.range) * scale);
      squares.add_quotient(x.real() * scale, weight);
      if (x.imag() != 0) squares.add_quotient(x.imag() * scale, weight);
    } else {
      squares.add_quotient(real_part(x), std::fabs(real_part(w)));
    }
  }

  INLAY_FUNCTION void finish(Index i, const SquaresOf<T>& squares) const {
    output.store(i, squared ? squares.total() : squares.root());
  }
};

/// nrminf and iamax.
template <class T>
struct MaxMagnitudeReducer {
  using Element = T;
  static constexpr int inputs = 1;

  /// The bit patterns of non-negative numbers order as their values do, with NaN above infinity.
  using Magnitude = std::conditional_t<sizeof(T) <= 4, float, double>;
  using Bits = std::conditional_t<sizeof(T) <= 4, std::int32_t, std::int64_t>;
  struct Value {
    Bits bits;
    Index index;
  };

  Output output;
  bool returns_index;

  explicit MaxMagnitudeReducer(const ReductionProblem& problem)
      : output(problem.result), returns_index(problem.kind == ReductionKind::iamax) {}

  INLAY_FUNCTION static Value identity() { return {-magnitude_mask, -1}; }

  /// A slot visits its elements in index order, so ties keep the first.
  INLAY_FUNCTION static void add(Value& maximum, Index j, const T& x) {
    const Bits bits = get_key(x);
    if (bits > maximum.bits) maximum = {bits, j};
  }

  INLAY_FUNCTION static void join(Value& maximum, const Value& other) {
    if (other.bits > maximum.bits || (other.bits == maximum.bits && other.index < maximum.index)) {
      maximum = other;
    }
  }

  INLAY_FUNCTION void finish(Index i, const Value& maximum) const {
    output.store(i, returns_index       ? static_cast<double>(maximum.index + 1)
                    : maximum.index < 0 ? 0
                                        : decode_key(maximum.bits));
  }

 private:
  static constexpr Bits magnitude_mask = ~std::make_unsigned_t<Bits>{0} >> 1;
  static constexpr std::int64_t range_exponent_step = std::int64_t{600} << 52;

  /// Maps all NaNs to one value.
  INLAY_FUNCTION static Bits get_magnitude_bits(Magnitude x) {
    constexpr Bits first_nan =
        sizeof(Bits) == 4 ? 0x7f800001 : static_cast<Bits>(0x7ff0000000000001);
    return detail::min(detail::bit_cast<Bits>(x) & magnitude_mask, first_nan);
  }

  /// The key of a complex float is its exact squared modulus. That of a complex double is 2^-600
  /// times its modulus, with an exponent field that may be negative, so that moduli beyond the
  /// range of double do not tie.
  INLAY_FUNCTION static Bits get_key(const T& x) {
    if constexpr (!is_complex<T>) {
      return get_magnitude_bits(static_cast<Magnitude>(x));
    } else if constexpr (sizeof(RealOf<T>) == sizeof(float)) {
      return get_magnitude_bits(real_part(x) * real_part(x) + imag_part(x) * imag_part(x));
    } else {
      const ScaledModulus scaled(x);
      return get_magnitude_bits(scaled.root) + (scaled.range - 1) * range_exponent_step;
    }
  }

  INLAY_FUNCTION static double decode_key(Bits key) {
    if constexpr (!is_complex<T>) {
      return detail::bit_cast<Magnitude>(key) + 0.0;  // which makes a NaN quiet
    } else if constexpr (sizeof(RealOf<T>) == sizeof(float)) {
      return std::sqrt(detail::bit_cast<double>(key));
    } else {
      const int range = key >= Bits{1} << 52 ? 1 : -1;
      return detail::bit_cast<double>(key - (range - 1) * range_exponent_step) *
             ScaledModulus::scale(range);
    }
  }
};

}  // namespace inlay::kernels
