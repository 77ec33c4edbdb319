#include "runtime/testing/test_case.hpp"

#include "runtime/testing/element.hpp"
#include "runtime/testing/random_generator.hpp"

namespace inlay::test {

void set_layout(Matrix& x, bool is_row_major, Index granularity) {
  const Index leading_dimension = detail::round_up(is_row_major ? x.cols : x.rows, granularity);
  x.row_stride = is_row_major ? leading_dimension : 1;
  x.col_stride = is_row_major ? 1 : leading_dimension;
  x.batch_stride = x.batch > 1 ? leading_dimension * (is_row_major ? x.rows : x.cols) : 0;
}

Index make_random_stride(RandomGenerator& random, Type type, Index extent, Packing packing) {
  const Index aligned = allocation_alignment / static_cast<Index>(size_of(type));
  const Index packed = detail::max<Index>(extent, 1);
  if (packing == Packing::aligned) {
    return detail::round_up(packed, random.pick<Index>({4, 8, aligned}));
  }
  return packing == Packing::packed ? packed : packed + random.pick<Index>({0, 0, 1, 2, 7});
}

void randomize_layout(RandomGenerator& random, Matrix& x, Packing packing) {
  const bool is_row_major = random.one_in(2);
  const Index inner = packing == Packing::arbitrary && random.one_in(5) ? random.between(2, 3) : 1;
  const Index outer =
      make_random_stride(random, x.type, (is_row_major ? x.cols : x.rows) * inner, packing);
  x.row_stride = is_row_major ? outer : inner;
  x.col_stride = is_row_major ? inner : outer;
}

Scalar make_random_factor(RandomGenerator& random, Type type, int zero_period) {
  if (random.one_in(zero_period)) return {};
  const double x = 4 * random.fraction() - 2;
  const double y = 4 * random.fraction() - 2;
  const Value imaginary = is_complex(type) ? Value(0, y) : Value(-1);
  const Value factor = get_element_traits(is_half(type) ? Type::f32 : type)
                           .round(random.pick<Value>({1, 1, x, {x, y}, imaginary}));
  return {factor.real(), factor.imag()};
}

VectorExtents make_random_vectors(RandomGenerator& random, Index max_size) {
  const auto make_extent = [&](Index limit) {
    const Index power_of_two = Index{1} << random.between(1, 13);
    return std::min(limit, random.pick<Index>({1, random.between(2, 12), random.between(2, 70),
                                               power_of_two + random.between(-1, 1),
                                               random.log_between(1, limit)}));
  };
  const Index count = make_extent(max_size / 16);
  const Index max_length = max_size / count;
  return {count, random.one_in(3) ? random.log_between(max_length / 8, max_length)
                                  : make_extent(max_length)};
}

CaseParameters randomize_operands(RandomGenerator& random, std::span<const Operand> operands,
                                  std::optional<Packing> packing) {
  using enum Distribution;
  if (!packing) {
    packing =
        random.pick({Packing::aligned, Packing::packed, Packing::arbitrary, Packing::arbitrary});
  }
  for (const Operand& operand : operands) randomize_layout(random, *operand.matrix, *packing);
  return {*packing,
          random.pick({signed_uniform, signed_uniform, positive, badly_scaled, wide_range})};
}

void store_dominant_diagonal(const Operand& operand, RandomGenerator& random) {
  const Matrix& x = *operand.matrix;
  const auto order = static_cast<double>(std::max(x.rows, x.cols));
  const auto make_entry = [&](Index i, Index j) {
    if (i == j) return Value(1 + random.fraction());
    return Value{2 * random.fraction() - 1, 2 * random.fraction() - 1} / order;
  };
  store_entries(x, make_entry, operand.part);
}

void store_row_numbers(const Operand& operand) {
  store_entries(*operand.matrix, [](Index i, Index) { return Value(static_cast<double>(i + 1)); });
}

}  // namespace inlay::test
