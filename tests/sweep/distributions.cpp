#include "sweep/distributions.hpp"

#include <cmath>
#include <ostream>

#include "runtime/testing/element.hpp"
#include "runtime/testing/random_generator.hpp"

namespace inlay::test {
namespace {

/// The power of two by which each segment of extreme data is scaled.
class SegmentExponents {
 public:
  SegmentExponents(RandomGenerator& random, const ElementTraits& traits, Index length)
      : segment_length_(random.log_between(1, length + 1)) {
    const int high = traits.max_exponent - 8;
    const int low = std::ilogb(traits.denorm_min) + 4;
    // The thresholds at which kernels change their scale lie near half of the range.
    const auto make_exponent = [&] {
      const auto jitter = static_cast<int>(random.between(-12, 0));
      return random.pick({high + jitter, low - jitter, high * 9 / 20 + jitter,
                          -high * 9 / 20 - jitter, high / 2 - jitter, -high / 2 + jitter});
    };
    exponents_[0] = make_exponent();
    exponents_[1] = exponents_[0] + static_cast<int>(random.between(-6, 0));
    exponents_[2] = random.one_in(2) ? exponents_[0] : random.one_in(2) ? 0 : make_exponent();
  }

  int get_exponent(Index i, Index j) const { return exponents_[(i + j / segment_length_) % 3]; }

 private:
  Index segment_length_;
  int exponents_[3];
};

void fill_with_subnormals(RandomGenerator& random, Distribution distribution, const Matrix& first,
                          const Matrix& second) {
  const double denorm_min = get_element_traits(first.type).denorm_min;
  const bool is_f16 = first.type == Type::f16;
  if (distribution == Distribution::tiny) {
    for (const Matrix& x : {first, second}) {
      store_entries(
          x, [&](Index, Index) { return (is_f16 ? denorm_min : 0x1p-68) * random.between(1, 3); });
    }
    return;
  }
  const bool is_in_first = random.one_in(2);
  const Matrix& subnormals = is_in_first ? first : second;
  const Index count = subnormals.rows * subnormals.cols * subnormals.batch;
  Index outlier_index = random.one_in(2) ? count - 1 : random.between(0, count - 1);
  store_entries(subnormals, [&](Index, Index) -> double {
    const bool is_outlier = outlier_index-- == 0;
    if (distribution == Distribution::subnormal_and_large && is_outlier) return 64;
    if (distribution == Distribution::lone_subnormal && !is_outlier) return 0;
    return denorm_min * random.between(1, 3);
  });
  store_entries(is_in_first ? second : first, [&](Index, Index) {
    const auto exponent = static_cast<int>(random.between(-12, -2)) + (is_f16 ? 0 : 100);
    return std::ldexp(0.5 + random.fraction(), exponent);
  });
}

}  // namespace

void fill_operands(std::span<const Operand> operands, const CaseParameters& parameters,
                   const std::function<bool(std::size_t)>& is_divisor) {
  using enum Distribution;
  RandomGenerator random(parameters.seed);
  const Distribution distribution = parameters.distribution;
  std::size_t first_index = 0;
  const auto has_numbers = [](const Matrix& x) { return !x.empty() && !is_integer(x.type); };
  while (first_index + 1 < operands.size() && !has_numbers(*operands[first_index].matrix)) {
    ++first_index;
  }
  const Matrix& first = *operands[first_index].matrix;
  const bool is_f16 = first.type == Type::f16;
  const int max_exponent = is_f16 ? 4 : distribution == wide_range ? 48 : 20;
  const SegmentExponents segments(random, get_element_traits(first.type), first.cols);

  const auto make_part = [&](bool is_first, Index i, Index j) {
    const double fraction = random.fraction();
    double part = distribution == positive ? 0.5 + fraction : 2 * fraction - 1;
    if (distribution == small_integers) return std::round(5.5 * part) + 0.0;
    if (is_first && distribution == extreme) return std::ldexp(part, segments.get_exponent(i, j));
    if (is_first && distribution == not_finite && random.between(0, first.cols) == 0) {
      return random.pick<double>({INFINITY, -INFINITY, NAN, -NAN});
    }
    if (distribution == badly_scaled || distribution == wide_range) {
      part = std::ldexp(part, static_cast<int>(random.between(-max_exponent, max_exponent)));
    }
    return is_f16 ? part * 0x1p-4 : part;
  };
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Matrix& x = *operands[index].matrix;
    if (operands[index].access == Access::write) continue;
    if (is_integer(x.type)) {
      store_row_numbers(operands[index]);
      continue;
    }
    const bool avoids_zero = is_divisor(index);
    const auto make_entry = [&](Index i, Index j) {
      const double real =
          avoids_zero ? 0.5 + random.fraction() : make_part(index == first_index, i, j);
      return Value{avoids_zero ? real * random.pick({-1, 1, 8}) : real,
                   inlay::is_complex(x.type) ? make_part(index == first_index, i, j) : 0};
    };
    store_entries(x, make_entry, operands[index].part);
  }
  if (distribution >= subnormal && first_index == 0) {
    fill_with_subnormals(random, distribution, first, *operands[1].matrix);
  }
}

std::ostream& operator<<(std::ostream& stream, Distribution distribution) {
  constexpr const char* names[] = {
      "signed_uniform",      "positive",       "badly_scaled", "wide_range",
      "small_integers",      "extreme",        "not_finite",   "subnormal",
      "subnormal_and_large", "lone_subnormal", "tiny"};
  return stream << names[static_cast<int>(distribution)];
}

}  // namespace inlay::test
