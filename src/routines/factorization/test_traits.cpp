#include "routines/factorization/test_traits.hpp"

#include <limits>
#include <numeric>
#include <set>
#include <utility>

namespace inlay {
namespace test {
namespace {

using Vector = std::vector<Value>;

constexpr double infinite_ratio = std::numeric_limits<double>::infinity();

Matrix make_int_column(Index rows) { return make_packed_matrix(Type::i32, rows, 1); }

Index make_random_order(RandomGenerator& random, Index max_size) {
  const auto max_order = std::max<Index>(1, std::llround(std::sqrt(max_size / 2)));
  return random.one_in(3) ? random.log_between(1, max_order) : random.between(1, max_order);
}

template <class Op>
TestCase<Op> randomize_factorization(RandomGenerator& random, Op op) {
  op.info = random.one_in(5) ? Matrix() : make_int_column(1);
  CaseParameters parameters = randomize_operands(random, op.get_operands());
  parameters.distribution = Distribution::signed_uniform;
  return {parameters, op};
}

/// The componentwise backward error of a sum of `term_count` products. LAPACK's ratios divide by
/// the order; this divides only by the square root, and has no larger a scale than theirs.
ElementError get_backward_error(Type type, Position position, const Expected& product,
                                Value original, Index term_count) {
  return {get_test_ratio(type, product, original) / std::sqrt(static_cast<double>(term_count)),
          position.i, position.j, product.get_value(), original};
}

Expected sum_vector_products(Type type, const Vector& x, const Vector& y, Index count) {
  return sum_products(type, {count, x.data()}, {count, y.data()});
}

Index load_info(const Matrix& info, const Snapshot& after, std::size_t operand) {
  return info.empty() ? 0 : static_cast<Index>(after.get_element(operand, 0, 0).real());
}

ElementError check_info(Index actual, Index expected) {
  return {actual == expected ? 0 : infinite_ratio, 0,     0, static_cast<double>(actual),
          static_cast<double>(expected),           "info"};
}

/// The row of A in each row of P^T A, or nothing if a pivot is above its step or out of range.
std::vector<Index> get_source_rows(const Vector& pivots, Index row_count) {
  std::vector<Index> rows(row_count);
  std::iota(rows.begin(), rows.end(), 0);
  for (Index k = 0; k < std::ssize(pivots); ++k) {
    const auto pivot = static_cast<Index>(pivots[k].real()) - 1;
    if (pivot < k || pivot >= row_count) return {};
    std::swap(rows[k], rows[pivot]);
  }
  return rows;
}

/// Loads a row or a column only when the index changes.
template <class Load>
auto cache_last(Load load) {
  return [load, last = Index{-1}, values = Vector()](Index index) mutable -> const Vector& {
    if (std::exchange(last, index) != index) values = load(index);
    return values;
  };
}

/// LAPACK's ratio for A X = B, in the infinity norm over the sampled rows.
ElementError find_max_gesv_residual(const LuProblem& op, const Snapshot& before,
                                    const Snapshot& after, std::span<const Position> samples) {
  std::set<Index> rows, cols;
  for (const auto [i, j] : samples) {
    rows.insert(i);
    cols.insert(j % op.b.cols);
  }
  ElementError maximum;
  for (const Index j : cols) {
    const Vector x = after.get_column(2, j), b = before.get_column(2, j);
    std::vector<std::pair<Index, Expected>> products;
    long double scale = 0;
    for (const Index i : rows) {
      products.emplace_back(i, sum_vector_products(op.a.type, before.get_row(3, i), x, op.a.cols));
      scale = std::max(scale, products.back().second.scale);
    }
    for (auto [i, product] : products) {
      product.scale = scale;
      ElementError error = get_backward_error(op.a.type, {i, j}, product, b[i], op.a.rows);
      error.name = "A X";
      maximum.keep_max(error);
    }
  }
  return maximum;
}

/// x = T x, where T is `part` of the matrix whose elements `get_element` returns.
template <class GetElement>
void multiply_by_triangle(Part part, const GetElement& get_element, std::vector<Expected>& x) {
  const bool is_unit = part == Part::strictly_lower || part == Part::strictly_upper;
  std::vector<Expected> y = is_unit ? x : std::vector<Expected>(x.size());
  for (Index j = 0; j < std::ssize(x); ++j) {
    for (Index i = 0; i < std::ssize(x); ++i) {
      if (contains(part, i, j)) y[i] = y[i] + get_element(i, j) * x[j];
    }
  }
  x = y;
}

}  // namespace
}  // namespace test

using CholeskyTraits = TestTraits<CholeskyProblem>;
using LuTraits = TestTraits<LuProblem>;
using FactoredSolveTraits = TestTraits<FactoredSolveProblem>;

CholeskyProblem CholeskyTraits::make_problem(test::Signature signature, test::Extents extents) {
  return {.a = test::make_packed_matrix(signature.type, extents.m, extents.m)};
}

test::Extents CholeskyTraits::make_random_extents(test::RandomGenerator& random, Index max_size) {
  const Index order = test::make_random_order(random, max_size);
  return {order, order, 1};
}

test::TestCase<CholeskyProblem> CholeskyTraits::make_random_case(test::RandomGenerator& random,
                                                                 test::Signature signature,
                                                                 test::Extents extents) {
  Op op = make_problem(signature, extents);
  op.part = random.pick({Part::lower, Part::upper});
  return test::randomize_factorization(random, op);
}

test::ElementError CholeskyTraits::find_max_residual(const Op& op, const test::Snapshot& before,
                                                     const test::Snapshot& after,
                                                     std::span<const test::Position> samples) {
  // A row of L, or of U^H.
  const auto load_row = [&](Index i, bool conjugates) {
    const bool is_lower = op.part == Part::lower;
    test::Vector row = is_lower ? after.get_row(1, i) : after.get_column(1, i);
    for (test::Value& value : row) value = conjugates == is_lower ? std::conj(value) : value;
    return row;
  };
  auto get_adjoint_column = test::cache_last([&](Index j) { return load_row(j, true); });
  test::ElementError maximum = test::check_info(test::load_info(op.info, after, 0), 0);
  for (const auto [i, j] : samples) {
    const Index count = std::min(i, j) + 1;
    const test::Vector row = load_row(i, false);
    maximum.keep_max(test::get_backward_error(
        op.a.type, {i, j}, test::sum_vector_products(op.a.type, row, get_adjoint_column(j), count),
        before.get_element(1, i, j), count));
    if (i == j && !(row[i].real() > 0 && row[i].imag() == 0)) {
      maximum.keep_max({test::infinite_ratio, i, j, row[i], std::abs(row[i])});
    }
  }
  return maximum;
}

bool CholeskyTraits::apply_benchmark_option(Op& op, std::string_view option) {
  if (option != "lower" && option != "upper") return false;
  op.part = option == "lower" ? Part::lower : Part::upper;
  return true;
}

LuProblem LuTraits::make_problem(test::Signature signature, test::Extents extents) {
  const auto [m, n, k] = extents;
  const bool solves = signature.routine == 1;
  return {.caller = solves ? "inlay::gesv" : "inlay::getrf",
          .a = test::make_packed_matrix(signature.type, m, solves ? m : n),
          .pivots = test::make_int_column(solves ? m : std::min(m, n)),
          .info = solves ? Matrix() : test::make_int_column(1),
          .b = solves ? test::make_packed_matrix(signature.type, m, n) : Matrix()};
}

/// The kernel of a GPU depends on the number of rows, so k is that of a tall matrix.
test::Extents LuTraits::make_random_extents(test::RandomGenerator& random, Index max_size) {
  return {test::make_random_order(random, max_size), test::make_random_order(random, max_size),
          random.log_between(std::min<Index>(200, max_size), std::min<Index>(20000, max_size))};
}

test::TestCase<LuProblem> LuTraits::make_random_case(test::RandomGenerator& random,
                                                     test::Signature signature,
                                                     test::Extents extents) {
  if (signature.routine == 1) {
    extents.n = random.log_between(1, extents.n);
  } else if (random.one_in(2)) {
    extents = {extents.k, std::min(extents.n, 4 * extents.m * extents.n / extents.k + 1), 1};
  }
  Op op = make_problem(signature, extents);
  if (op.a.rows == op.a.cols && random.one_in(4)) op.pivots = {};
  test::TestCase<Op> result = test::randomize_factorization(random, op);
  // These have ties, and singular matrices.
  if (op.b.empty() && random.one_in(4)) result.distribution = test::Distribution::small_integers;
  return result;
}

test::ElementError LuTraits::find_max_residual(const Op& op, const test::Snapshot& before,
                                               const test::Snapshot& after,
                                               std::span<const test::Position> samples) {
  const std::vector<Index> sources =
      test::get_source_rows(op.pivots.empty() ? test::Vector() : after.get_column(1, 0), op.a.rows);
  if (sources.empty()) return {test::infinite_ratio, 0, 0, {}, {}, "the pivots"};
  const Index step_count = std::min(op.a.rows, op.a.cols);
  const Index info = test::load_info(op.info, after, 0);
  if (info < 0 || info > step_count ||
      (info > 0 && after.get_element(3, info - 1, info - 1) != 0.)) {
    return test::check_info(info, 0);
  }

  // Partial pivoting bounds L by 1, or by sqrt(2) where |re| + |im| selects the pivot.
  const double max_multiplier = (is_complex(op.a.type) ? std::sqrt(2.) : 1) * (1 + 0x1p-20);
  auto get_column = test::cache_last([&](Index j) { return after.get_column(3, j); });
  test::ElementError maximum;
  for (const auto [i, j] : samples) {
    const test::Vector& u = get_column(j);
    test::Vector l = after.get_row(3, i);
    if (i <= j) l[i] = 1;
    const Index count = std::min(i, j) + 1;
    maximum.keep_max(test::get_backward_error(op.a.type, {i, j},
                                              test::sum_vector_products(op.a.type, l, u, count),
                                              before.get_element(3, sources[i], j), count));
    if (i > j && !op.pivots.empty() && std::abs(u[i]) > max_multiplier) {
      maximum.keep_max({test::infinite_ratio, i, j, u[i], max_multiplier, "L"});
    }
    if (i == j && u[i] == 0. && !op.info.empty() && (info == 0 || info > i + 1)) {
      maximum.keep_max(test::check_info(info, i + 1));
    }
  }
  if (!op.b.empty()) maximum.keep_max(test::find_max_gesv_residual(op, before, after, samples));
  return maximum;
}

std::vector<LuProblem> LuTraits::get_self_test_problems(const BasicCall<Op>& call) {
  const test::Signature signature{call.get_type(), false, call.problem.get_routine_index()};
  const std::initializer_list<test::Extents> systems{{7, 3}, {70, 2}};
  const std::initializer_list<test::Extents> matrices{{9, 7},     {35, 70},   {260, 18},
                                                      {1030, 34}, {4100, 10}, {16400, 2}};
  std::vector<Op> problems;
  for (const test::Extents extents : signature.routine == 1 ? systems : matrices) {
    Op& op = problems.emplace_back(make_problem(signature, extents));
    test::set_layout(op.a, problems.size() % 2 == 0);
  }
  return problems;
}

FactoredSolveProblem FactoredSolveTraits::make_problem(test::Signature signature,
                                                       test::Extents extents) {
  const bool is_lu = signature.routine == 1;
  return {.caller = is_lu ? "inlay::getrs" : "inlay::potrs",
          .part = is_lu ? Part::full : Part::lower,
          .a = test::make_packed_matrix(signature.type, extents.m, extents.m),
          .pivots = is_lu ? test::make_int_column(extents.m) : Matrix(),
          .b = test::make_packed_matrix(signature.type, extents.m, extents.n),
          .info = is_lu ? test::make_int_column(1) : Matrix()};
}

test::Extents FactoredSolveTraits::make_random_extents(test::RandomGenerator& random,
                                                       Index max_size) {
  return {test::make_random_order(random, max_size), random.log_between(1, 20), 1};
}

test::TestCase<FactoredSolveProblem> FactoredSolveTraits::make_random_case(
    test::RandomGenerator& random, test::Signature signature, test::Extents extents) {
  Op op = make_problem(signature, extents);
  if (op.part != Part::full) {
    op.part = random.pick({Part::lower, Part::upper});
  } else {
    op.is_transposed = random.one_in(2);
    op.a.conjugate = op.is_transposed && is_complex(op.a.type) && random.one_in(2);
    if (random.one_in(8)) op.pivots = {};
  }
  return test::randomize_factorization(random, op);
}

void FactoredSolveTraits::prepare_inputs(const Op& op, test::RandomGenerator& random) {
  for (Index k = 0; k < op.pivots.rows; ++k) {
    op.pivots.as<int>()(k, 0) = static_cast<int>(random.between(k + 1, op.a.rows));
  }
}

test::ElementError FactoredSolveTraits::find_max_residual(const Op& op,
                                                          const test::Snapshot& before,
                                                          const test::Snapshot& after,
                                                          std::span<const test::Position> samples) {
  const Index order = op.a.rows;
  std::vector<test::Vector> columns;
  columns.reserve(order);
  for (Index j = 0; j < order; ++j) columns.push_back(before.get_column(0, j));
  const auto plain = [&](Index i, Index j) { return columns[j][i]; };
  const auto transposed = [&](Index i, Index j) { return columns[i][j]; };
  const auto adjoint = [&](Index i, Index j) { return std::conj(columns[i][j]); };
  const std::vector<Index> sources =
      test::get_source_rows(op.pivots.empty() ? test::Vector() : before.get_column(1, 0), order);

  std::set<Index> cols;
  for (const test::Position sample : samples) cols.insert(sample.j);
  test::ElementError maximum = test::check_info(test::load_info(op.info, after, 2), 0);
  for (const Index j : cols) {
    const test::Vector solution = after.get_column(3, j), b = before.get_column(3, j);
    std::vector<test::Expected> x;
    x.reserve(order);
    for (Index i = 0; i < order; ++i) {
      x.push_back(test::to_expected(solution[op.is_transposed ? sources[i] : i]));
    }
    if (op.part == Part::lower) {
      test::multiply_by_triangle(Part::upper, adjoint, x);
      test::multiply_by_triangle(Part::lower, plain, x);
    } else if (op.part == Part::upper) {
      test::multiply_by_triangle(Part::upper, plain, x);
      test::multiply_by_triangle(Part::lower, adjoint, x);
    } else if (op.is_transposed) {
      test::multiply_by_triangle(Part::strictly_upper, transposed, x);
      test::multiply_by_triangle(Part::lower, transposed, x);
    } else {
      test::multiply_by_triangle(Part::upper, plain, x);
      test::multiply_by_triangle(Part::strictly_lower, plain, x);
    }
    for (Index i = 0; i < order; ++i) {
      maximum.keep_max(test::get_backward_error(op.b.type, {i, j}, x[i],
                                                b[op.is_transposed ? i : sources[i]], order));
    }
  }
  return maximum;
}

std::vector<FactoredSolveProblem> FactoredSolveTraits::get_self_test_problems(
    const BasicCall<Op>& call) {
  const test::Signature signature{call.get_type(), false, call.problem.get_routine_index()};
  const bool is_lu = signature.routine == 1;
  // The triangular solves have a self-test of their own. 260 rows are two groups of swaps.
  std::vector<Op> problems{make_problem(signature, {7, 3}),
                           make_problem(signature, {is_lu ? 260 : 20, 2})};
  problems.back().is_transposed = is_lu;
  return problems;
}

}  // namespace inlay
