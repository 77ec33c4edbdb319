#pragma once

// The linkage rule of arch/simd.hpp applies.

#include "arch/simd_narrow.hpp"

namespace inlay::factorization {

/// Finds the first maximum of |real| + |imag| in consecutive vectors, without a branch. Zeros and
/// NaNs are never chosen, so a column without any other element yields its first row.
template <class Element>
class PivotSearch {
 public:
  using Vector = typename Element::Vector;

  /// The first vector starts at `vector_row`; any lanes above `first_row` must be zero.
  INLAY_SIMD_INLINE PivotSearch(int vector_row, int first_row)
      : rows_(get_lane_indices(WordIndices()) + vector_row), best_rows_(Words{} + first_row) {}

  INLAY_SIMD_INLINE void add_vector(Vector x) {
    auto magnitudes = Vector(Bits(x) & ~Bits(Simd::broadcast(-0.F)));
    if (Element::is_complex) magnitudes += Simd::swap_pairs(magnitudes);
    const Bits is_larger = magnitudes > best_;
    best_ = is_larger ? magnitudes : best_;
    best_rows_ = Words(is_larger ? Bits(rows_) : Bits(best_rows_));
    rows_ += Element::lanes;
  }

  INLAY_SIMD_INLINE int get_row() const {
    const Vector maximum = reduce(best_, [](Vector x, Vector y) { return x > y ? x : y; });
    const Words candidates = best_rows_ | (Words(best_ != maximum) & INT32_MAX);
    return reduce(candidates, [](Words x, Words y) { return x < y ? x : y; })[0];
  }

  /// All bits set in the elements from index `first` on.
  INLAY_SIMD_INLINE static typename Element::Bits select_from(int first) {
    return Bits(get_lane_indices(WordIndices()) >= first);
  }

 private:
  using Simd = typename Element::Simd;
  using Bits = typename Element::Bits;

  /// An index is repeated in each 32-bit word of its element.
  using Words = typename arch::Lanes<std::int32_t, Simd::bytes>::Vector;
  using WordIndices = std::make_integer_sequence<int, Simd::bytes / 4>;
  static constexpr int element_words = Element::bytes / 4;

  template <int... Word>
  INLAY_SIMD_INLINE static Words get_lane_indices(std::integer_sequence<int, Word...> /*words*/) {
    return Words{Word / element_words...};
  }

  template <int Distance, int... Word>
  INLAY_SIMD_INLINE static Words exchange(Words x, std::integer_sequence<int, Word...> /*words*/) {
    return __builtin_shufflevector(x, x, (Word ^ Distance)...);
  }

  /// A butterfly, which leaves the result in every element.
  template <int Distance = element_words, class Values, class Combine>
  INLAY_SIMD_INLINE static Values reduce(Values x, const Combine& combine) {
    if constexpr (Distance < Simd::bytes / 4) {
      return reduce<2 * Distance>(combine(x, Values(exchange<Distance>(Words(x), WordIndices()))),
                                  combine);
    }
    return x;
  }

  Vector best_{};
  Words rows_, best_rows_;
};

}  // namespace inlay::factorization
