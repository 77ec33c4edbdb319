#include "routines/triangular/test_traits.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/testing/random_generator.hpp"

namespace inlay {
namespace {

using test::RandomGenerator;
using test::Value;

/// Beyond this order the inverse of a random triangle may overflow a float.
constexpr Index max_ill_conditioned_order = 200;

Part make_random_part(RandomGenerator& random) {
  return random.pick({Part::lower, Part::upper, Part::lower, Part::upper, Part::strictly_lower,
                      Part::strictly_upper});
}

/// Often next to a multiple of a kernel's block size.
Index make_random_order(RandomGenerator& random, Index max_order) {
  const Index boundary = random.pick<Index>({8, 16, 24, 32, 48, 64, 96, 128, 192});
  return std::min(max_order,
                  random.pick({random.between(1, 12), random.between(1, 48),
                               boundary + random.between(-1, 1), random.between(1, max_order)}));
}

/// Multiplies each element of `part` by `get_factor(i, j)`.
void scale_entries(Matrix x, Part part, const test::Entries& get_factor) {
  x.conjugate = false;
  const test::Entries entries = test::get_entries(x);
  test::store_entries(x, [&](Index i, Index j) { return entries(i, j) * get_factor(i, j); }, part);
}

/// Undoes the dominance of the diagonal: the condition number then grows exponentially with the
/// order.
void make_ill_conditioned(const Matrix& a, Part part) {
  scale_entries(a, part,
                [&](Index i, Index j) { return i == j ? 1 : static_cast<double>(a.rows); });
}

/// Scales the rows and the columns, and gives the diagonal any sign or phase.
void make_badly_scaled(const Matrix& a, Part part, RandomGenerator& random) {
  const Index limit = test::get_element_traits(a.type).max_exponent / 8;
  const auto make_scale = [&] {
    return std::ldexp(1., static_cast<int>(random.between(-limit, limit)));
  };
  std::vector<Value> row_scales, col_scales;
  for (Index i = 0; i < a.rows; ++i) {
    const double scale = make_scale();
    const Value phase =
        is_complex(a.type) ? std::polar(1., 7 * random.fraction()) : Value(random.pick({-1, 1}));
    row_scales.emplace_back(scale);
    col_scales.push_back(has_unit_diagonal(part) ? 1 / scale : make_scale() * phase);
  }
  scale_entries(a, part, [&](Index i, Index j) { return row_scales[i] * col_scales[j]; });
}

/// The rows or the columns of an operand, each loaded once.
class VectorCache {
 public:
  enum class Axis : bool { rows, columns };

  VectorCache(const test::Snapshot& snapshot, std::size_t operand, Axis axis,
              Part part = Part::full)
      : snapshot_(snapshot), operand_(operand), axis_(axis), is_unit_(has_unit_diagonal(part)) {}

  const std::vector<Value>& get_vector(Index index) {
    std::vector<Value>& vector = vectors_[index];
    if (!vector.empty()) return vector;
    vector = axis_ == Axis::rows ? snapshot_.get_row(operand_, index)
                                 : snapshot_.get_column(operand_, index);
    if (is_unit_) vector[index] = 1;
    return vector;
  }

 private:
  const test::Snapshot& snapshot_;
  std::size_t operand_;
  Axis axis_;
  bool is_unit_;
  std::map<Index, std::vector<Value>> vectors_;
};

/// The sum of x[l] y[l] from `first` to `last`, in either order.
test::Expected sum_range(Type type, const std::vector<Value>& x, const std::vector<Value>& y,
                         Index first, Index last) {
  const Index begin = std::min(first, last), count = std::abs(last - first) + 1;
  return test::sum_products(type, {count, x.data() + begin}, {count, y.data() + begin});
}

/// Substitution subtracts each of `order` terms from a right-hand side that may dominate them, so
/// its random rounding errors grow as the square root of a large order.
double get_ratio(Type type, Index order, const test::Expected& expected, Value actual) {
  return test::get_test_ratio(type, expected, actual) /
         std::max(1., std::sqrt(static_cast<double>(order) / 128));
}

bool apply_triangle_option(Part& part, std::string_view option) {
  if (option == "unit") {
    part = is_lower(part) ? Part::strictly_lower : Part::strictly_upper;
  } else if (option == "upper") {
    part = transpose(part);
  }
  return option == "unit" || option == "upper" || option == "lower";
}

}  // namespace

TriangularProblem TestTraits<TriangularProblem>::make_problem(test::Signature signature,
                                                              test::Extents extents) {
  return {.routine = static_cast<TriangularRoutine>(signature.routine),
          .a = test::make_packed_matrix(signature.type, extents.m, extents.m),
          .b = test::make_packed_matrix(signature.type, extents.m, extents.n)};
}

test::Extents TestTraits<TriangularProblem>::make_random_extents(RandomGenerator& random,
                                                                 Index max_size) {
  // The cost of a case is its multiplications, besides its elements.
  const Index order = make_random_order(random, max_size < 1 << 20 ? 200 : 600);
  const Index max_cols = std::max<Index>(max_size / 8 / order / (1 + order / 64), 3);
  const Index cols = random.pick({random.between(1, 3), random.between(1, 70),
                                  random.log_between(1, max_cols), random.between(1, max_cols)});
  return {order, std::min(cols, max_cols), order};
}

test::TestCase<TriangularProblem> TestTraits<TriangularProblem>::make_random_case(
    RandomGenerator& random, test::Signature signature, test::Extents extents) {
  Op problem = make_problem(signature, extents);
  problem.part = make_random_part(random);
  problem.alpha = test::make_random_factor(random, signature.type, 12);
  problem.a.conjugate = is_complex(signature.type) && random.one_in(2);
  return {test::randomize_operands(random, problem.get_operands()), problem};
}

void TestTraits<TriangularProblem>::prepare_inputs(const Op& op, RandomGenerator& random) {
  if (op.a.empty() || random.one_in(3)) return;
  if (op.a.rows > max_ill_conditioned_order || random.one_in(2)) {
    return make_badly_scaled(op.a, op.part, random);
  }
  make_ill_conditioned(op.a, op.part);

  // With b = a x for a moderate x, multiplying by the inverse of a block leaves a large residual.
  const Index order = op.a.rows;
  const test::Entries a = test::get_entries(op.a, 0, op.part);
  std::vector<Value> column(order, 0);
  for (Index j = 0; j < order; ++j) {
    const double x = 2 * random.fraction() - 1;
    for (Index i = 0; i < order; ++i)
      column[i] += x * (i == j && has_unit_diagonal(op.part) ? 1 : a(i, j));
  }
  test::store_entries(
      op.b, [&](Index i, Index j) { return column[i] * (1 + static_cast<double>(j) / 7); });
}

test::ElementError TestTraits<TriangularProblem>::find_max_residual(
    const Op& op, const test::Snapshot& before, const test::Snapshot& after,
    std::span<const test::Position> samples) {
  using enum VectorCache::Axis;
  VectorCache a_rows(before, 0, rows, op.part), inputs(before, 1, columns),
      outputs(after, 1, columns);
  const Type type = op.b.type;
  const Index order = op.get_order(), edge = is_lower(op.part) ? 0 : order - 1;
  test::ElementError maximum;
  for (const auto [i, j] : samples) {
    const Value result = outputs.get_vector(j)[i];
    if (op.alpha.is(0)) {
      maximum.keep_max({get_ratio(type, order, {}, result), i, j, result, 0});
    } else if (op.is_solve()) {
      const test::Expected residual =
          op.alpha * test::to_expected(inputs.get_vector(j)[i]) +
          Value(-1) * sum_range(type, a_rows.get_vector(i), outputs.get_vector(j), edge, i);
      maximum.keep_max(
          {get_ratio(type, order, residual, 0), i, j, residual.get_value(), 0, "(alpha B - A X)"});
    } else {
      const test::Expected product =
          op.alpha * sum_range(type, a_rows.get_vector(i), inputs.get_vector(j), edge, i);
      maximum.keep_max(
          {get_ratio(type, order, product, result), i, j, result, product.get_value()});
    }
  }
  return maximum;
}

bool TestTraits<TriangularProblem>::apply_benchmark_option(Op& op, std::string_view option) {
  if (option == "right") {
    const Matrix a = test::make_packed_matrix(op.b.type, op.b.cols, op.b.cols);
    op = Op::make_right(op.caller, op.routine, op.part, a, op.b);
  } else if (option == "T" || option == "C") {
    op.a = op.a.transposed();
    op.a.conjugate = option == "C" && is_complex(op.a.type);
    op.part = transpose(op.part);
  } else {
    return option == "left" || option == "N" || apply_triangle_option(op.part, option);
  }
  return true;
}

TrtriProblem TestTraits<TrtriProblem>::make_problem(test::Signature signature,
                                                    test::Extents extents) {
  return {.a = test::make_packed_matrix(signature.type, extents.m, extents.m)};
}

test::Extents TestTraits<TrtriProblem>::make_random_extents(RandomGenerator& random,
                                                            Index max_size) {
  const Index order = make_random_order(random, max_size < 1 << 20 ? 140 : 300);
  return {order, order, order};
}

test::TestCase<TrtriProblem> TestTraits<TrtriProblem>::make_random_case(RandomGenerator& random,
                                                                        test::Signature signature,
                                                                        test::Extents extents) {
  Op problem = make_problem(signature, extents);
  problem.part = make_random_part(random);
  return {test::randomize_operands(random, problem.get_operands()), problem};
}

void TestTraits<TrtriProblem>::prepare_inputs(const Op& op, RandomGenerator& random) {
  if (op.a.rows <= max_ill_conditioned_order && random.one_in(2)) {
    make_ill_conditioned(op.a, op.part);
  } else if (random.one_in(2)) {
    make_badly_scaled(op.a, op.part, random);
  }
}

test::ElementError TestTraits<TrtriProblem>::find_max_residual(
    const Op& op, const test::Snapshot& before, const test::Snapshot& after,
    std::span<const test::Position> samples) {
  using enum VectorCache::Axis;
  VectorCache x_rows(after, 0, rows, op.part), a_columns(before, 0, columns, op.part);
  test::ElementError maximum;
  for (const auto [i, j] : samples) {
    const test::Expected product =
        sum_range(op.a.type, x_rows.get_vector(i), a_columns.get_vector(j), j, i);
    const Value identity = i == j ? 1 : 0;
    maximum.keep_max({get_ratio(op.a.type, op.a.rows, product, identity), i, j, product.get_value(),
                      identity, "(X A)"});
  }
  return maximum;
}

bool TestTraits<TrtriProblem>::apply_benchmark_option(Op& op, std::string_view option) {
  return apply_triangle_option(op.part, option);
}

}  // namespace inlay
