#pragma once

// The arithmetic of each routine for one element, shared by the host and GPU kernels.
//
// `Math` supplies the operations on a `Value`, which is one number on a GPU and a SIMD vector on
// the host:
//
//   scale(factor, x)             factor x. It is exactly x if the factor is 1, and -0, whose
//   addition
//                                changes no bit, if the factor is 0
//   scale_by_nonzero(factor, x)  the same, for a factor that is known not to be 0
//   scale_add(factor, x, sum)    the same, added to `sum`
//   clear_if_zero(f, g, x)       +0 if both factors are zero, and otherwise x
//   multiply(x, y), multiply_add(x, y, sum)
//                                plain products, with y conjugated if the problem says so
//   get_magnitude(x), get_reciprocal(x)

#include <cstdint>

#include "inlay/detail/macros.hpp"

namespace inlay::elementwise {

/// Each Mask has a bit for each input that is loop-invariant in one instantiation of a kernel. The
/// masks are in order of preference.
template <unsigned... Masks>
struct InvariantInputs {};

template <int InputCount, int MatrixCount, unsigned... Masks>
struct FormulaTraits {
  static constexpr int input_count = InputCount;
  static constexpr int matrix_count = MatrixCount;  ///< The last inputs, which are not broadcast
  static constexpr int output_count = 1;
  static constexpr bool has_triangles = false;
  static constexpr bool has_real_output = false;  ///< Whether Array::is_real applies to the output
  static constexpr bool always_reads_output = false;
  using Variants = InvariantInputs<Masks...>;
};

/// The sum of `TermCount` products. The inputs are the factors, and then the matrices.
template <int TermCount, unsigned... Masks>
struct LinearCombination : FormulaTraits<2 * TermCount, TermCount, Masks...> {
  template <class Math, class Value>
  INLAY_FUNCTION static void apply(const Math& math, [[maybe_unused]] const Value* in, Value* out) {
    if constexpr (TermCount == 0) {
      out[0] = Value();
    } else {
      Value sum = math.scale(in[0], in[TermCount]);
      if constexpr (TermCount > 1) sum = math.scale_add(in[1], in[TermCount + 1], sum);
      if constexpr (TermCount > 2) sum = math.scale_add(in[2], in[TermCount + 2], sum);
      // Three terms have scalar factors, none of which is zero.
      out[0] = TermCount > 2 ? sum : math.clear_if_zero(in[0], in[TermCount - 1], sum);
    }
  }
};

/// (alpha a) x, from the inputs alpha, a, x.
struct Product : FormulaTraits<3, 1, 0b011, 0b001> {
  template <class Math, class Value>
  INLAY_FUNCTION static void apply(const Math& math, const Value* in, Value* out) {
    out[0] = math.multiply(math.scale_by_nonzero(in[0], in[1]), in[2]);
  }
};

/// (alpha a) x + beta y, from the inputs alpha, beta, a, x, y.
struct ProductSum : FormulaTraits<5, 2, 0b00111, 0b00011> {
  static constexpr bool always_reads_output = true;

  template <class Math, class Value>
  INLAY_FUNCTION static void apply(const Math& math, const Value* in, Value* out) {
    out[0] = math.multiply_add(math.scale_by_nonzero(in[0], in[2]), in[3],
                               math.scale_by_nonzero(in[1], in[4]));
  }
};

/// A plus `Rank` products (alpha x) y. The inputs are alpha, x and y for each, and then A.
template <int Rank, unsigned... Masks>
struct RankUpdate : FormulaTraits<3 * Rank + 1, 1, Masks...> {
  static constexpr bool has_triangles = true;
  static constexpr bool always_reads_output = true;

  template <class Math, class Value>
  INLAY_FUNCTION static void apply(const Math& math, const Value* in, Value* out) {
    out[0] = math.multiply_add(math.scale_by_nonzero(in[0], in[1]), in[2], in[3 * Rank]);
    if constexpr (Rank == 2)
      out[0] = math.multiply_add(math.scale_by_nonzero(in[3], in[4]), in[5], out[0]);
  }
};

struct Magnitude : FormulaTraits<1, 1, 0> {
  static constexpr bool has_real_output = true;

  template <class Math, class Value>
  INLAY_FUNCTION static void apply(const Math& math, const Value* in, Value* out) {
    out[0] = math.get_magnitude(in[0]);
  }
};

struct Reciprocal : FormulaTraits<1, 1, 0> {
  template <class Math, class Value>
  INLAY_FUNCTION static void apply(const Math& math, const Value* in, Value* out) {
    out[0] = math.get_reciprocal(in[0]);
  }
};

/// From the inputs x, y to the outputs y, x.
struct Exchange : FormulaTraits<2, 2, 0> {
  static constexpr int output_count = 2;
  static constexpr bool always_reads_output = true;

  template <class Math, class Value>
  INLAY_FUNCTION static void apply(const Math& /*math*/, const Value* in, Value* out) {
    out[0] = in[0];
    out[1] = in[1];
  }
};

/// From the inputs c, s, x, y to the outputs y = c y - s x and x = c x + s y.
struct Rotation : FormulaTraits<4, 2, 0b0011> {
  static constexpr int output_count = 2;
  static constexpr bool always_reads_output = true;

  template <class Math, class Value>
  INLAY_FUNCTION static void apply(const Math& math, const Value* in, Value* out) {
    out[0] = math.scale_add(-in[1], in[2], math.scale(in[0], in[3]));
    out[1] = math.scale_add(in[1], in[3], math.scale(in[0], in[2]));
  }
};

/// The first four are linear combinations, in order of their term count.
enum class Formula : std::uint8_t {
  zero,
  one_term,
  two_terms,
  three_terms,
  product,
  product_sum,
  rank_one,
  rank_two,
  magnitude,
  reciprocal,
  exchange,
  rotation
};

template <class F, class Action, unsigned First, unsigned... Rest>
auto with_variant([[maybe_unused]] unsigned invariant_mask, const Action& action,
                  InvariantInputs<First, Rest...> /*variants*/) {
  if constexpr (sizeof...(Rest) > 0) {
    if ((First & ~invariant_mask) != 0) {
      return with_variant<F>(invariant_mask, action, InvariantInputs<Rest...>());
    }
  }
  return action.template operator()<F, First>();
}

/// Calls `action.operator()<F, Mask>()` with the type of `formula`, and the first of its masks that
/// is a subset of `invariant_mask`.
template <class Action>
auto with_formula(Formula formula, unsigned invariant_mask, const Action& action) {
  const auto select = [&]<class F>(F /*formula*/) {
    return with_variant<F>(invariant_mask, action, typename F::Variants());
  };
  switch (formula) {
    case Formula::zero:
      return select(LinearCombination<0, 0>());
    case Formula::one_term:
      return select(LinearCombination<1, 0b1, 0>());
    case Formula::two_terms:
      return select(LinearCombination<2, 0b11, 0b10, 0>());
    case Formula::three_terms:
      return select(LinearCombination<3, 0b111>());
    case Formula::product:
      return select(Product());
    case Formula::product_sum:
      return select(ProductSum());
    case Formula::rank_one:
      return select(RankUpdate<1, 0b011, 0b101, 0b001>());
    case Formula::rank_two:
      return select(RankUpdate<2, 0b011'011, 0b101'101>());
    case Formula::magnitude:
      return select(Magnitude());
    case Formula::reciprocal:
      return select(Reciprocal());
    case Formula::exchange:
      return select(Exchange());
    default:
      return select(Rotation());
  }
}

}  // namespace inlay::elementwise
