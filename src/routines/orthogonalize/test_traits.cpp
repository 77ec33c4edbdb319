#include "routines/orthogonalize/test_traits.hpp"

#include <numbers>

#include "inlay/dispatch.hpp"
#include "inlay/problem.hpp"
#include "inlay/workspace.hpp"
#include "runtime/testing/random_generator.hpp"

namespace inlay {

// In a unity build, dispatch.cpp makes the definition visible here.
extern template struct detail::Dispatcher<Problem>;

namespace {

using OrthogonalizeTraits = TestTraits<OrthogonalizeProblem>;
using test::Value;
using Values = std::vector<Value>;

enum OperandIndex : std::uint8_t {
  basis_index,
  x_index,
  coefficients_index,
  factor_index,
  rank_index
};

Value compute_inner_product(const Values& x, const Values& y) {
  return test::sum_terms({std::ssize(x), x.data()}, {std::ssize(y), y.data()},
                         [](Value a, Value b) { return std::conj(a) * test::to_expected(b); })
      .get_value();
}

/// Columns of the Hartley matrix, or for complex types the Fourier matrix, with random row signs.
void store_orthonormal_basis(const Matrix& basis, test::RandomGenerator& random) {
  const Index n = basis.rows;
  Values roots(n);
  std::vector<double> signs(n);
  for (Index i = 0; i < n; ++i) {
    const auto root = std::polar(1 / std::sqrt(static_cast<long double>(n)),
                                 2 * std::numbers::pi_v<long double> * i / n);
    roots[i] =
        is_complex(basis.type) ? Value(root) : static_cast<double>(root.real() + root.imag());
    signs[i] = random.pick({-1, 1});
  }
  test::store_entries(basis, [&](Index i, Index j) { return signs[i] * roots[i * j % n]; });
}

/// Column j of the output is `factor` times itself, plus a random combination of the first
/// `source_count` columns of `sources`.
void mix_column(const Matrix& x, Index j, double factor, const Matrix& sources, Index source_count,
                test::RandomGenerator& random) {
  const test::Entries own = test::get_entries(x), source = test::get_entries(sources);
  std::vector<std::pair<Index, double>> terms;
  for (int term = 0; term < 3 && source_count > 0; ++term) {
    terms.emplace_back(random.between(0, source_count - 1), 0.5 + random.fraction());
  }
  test::store_entries(x.block(0, j, x.rows, 1), [&](Index i, Index) {
    Value sum = factor * own(i, j);
    for (const auto& [column, weight] : terms) sum += weight * source(i, column);
    return sum;
  });
}

/// The checks of a result, which keep the largest error.
class ResultCheck {
 public:
  ResultCheck(const OrthogonalizeProblem& op, const test::Snapshot& before,
              const test::Snapshot& after)
      : before_(before),
        after_(after),
        k_(op.basis.cols),
        b_(op.x.cols),
        n_(op.x.rows),
        traits_(test::get_element_traits(op.x.type)) {}

  test::ElementError maximum;

  /// A column of [Q V].
  Values get_column(Index l) const {
    return l < k_ ? before_.get_column(basis_index, l) : after_.get_column(x_index, l - k_);
  }

  void check_orthogonality(Index l, const Values& column, Index j, const Values& v) {
    const bool is_zero = n_ < k_ + b_ && after_.get_element(factor_index, j, j) == 0.;
    const Value expected = l == k_ + j && !is_zero ? 1 : 0;
    const Value actual = compute_inner_product(column, v);
    maximum.keep_max(
        {std::abs(actual - expected) / traits_.epsilon, l, j, actual, expected, "[Q V]^H V"});
  }

  /// `get_element(row, l)` gives [Q V], on the `rows` that are checked.
  template <class GetElement>
  void check_residual(Index j, std::span<const Index> rows, const GetElement& get_element) {
    const Values x = before_.get_column(x_index, j), r = after_.get_column(factor_index, j);
    Values factors = k_ > 0 ? after_.get_column(coefficients_index, j) : Values();
    factors.insert(factors.end(), r.begin(), r.begin() + j + 1);
    long double residual_squares = 0, squares = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      test::Expected sum = test::to_expected(-x[rows[row]]);
      squares += sum.real * sum.real + sum.imag * sum.imag;
      for (Index l = 0; l <= k_ + j; ++l) {
        sum = sum + factors[l] * test::to_expected(get_element(row, l));
      }
      residual_squares += sum.real * sum.real + sum.imag * sum.imag;
    }
    // Subnormal elements of C and R have an absolute error.
    const long double unit =
        std::sqrt(squares) * traits_.epsilon + traits_.denorm_min * std::sqrt(k_ + j + 1.L);
    const auto ratio = static_cast<double>(std::sqrt(residual_squares) / unit);
    maximum.keep_max({ratio, 0, j, ratio * traits_.epsilon, 0, "|X - Q C - V R| / |X|"});
  }

  void check_structure() {
    const auto require = [&](bool holds, Index i, Index j, Value actual, Value expected,
                             const char* name) {
      if (!holds) maximum.keep_max({INFINITY, i, j, actual, expected, name});
    };
    double rank = 0;
    for (Index j = 0; j < b_; ++j) {
      const Values r = after_.get_column(factor_index, j);
      require(r[j] == std::abs(r[j].real()), j, j, r[j], std::abs(r[j]), "R");
      for (Index i = j + 1; i < b_; ++i) require(r[i] == 0., i, j, r[i], 0, "R");
      if (r[j] != 0.) ++rank;
    }
    const Value actual = after_.get_element(rank_index, 0, 0);
    require(actual == rank, 0, 0, actual, rank, "rank");
  }

 private:
  const test::Snapshot &before_, &after_;
  Index k_, b_, n_;
  const test::ElementTraits& traits_;
};

}  // namespace

OrthogonalizeProblem OrthogonalizeTraits::make_problem(test::Signature signature,
                                                       test::Extents extents) {
  const Type type = signature.type;
  const Index k = std::min(extents.k, extents.m);
  return {.basis = test::make_packed_matrix(type, extents.m, k),
          .x = test::make_packed_matrix(type, extents.m, extents.n),
          .coefficients = test::make_packed_matrix(type, k, extents.n),
          .factor = test::make_packed_matrix(type, extents.n, extents.n),
          .rank = test::make_packed_matrix(Type::i32, 1, 1)};
}

test::TestCase<OrthogonalizeProblem> OrthogonalizeTraits::make_random_case(
    test::RandomGenerator& random, test::Signature signature, test::Extents extents) {
  Op op = make_problem(signature, extents);
  const test::CaseParameters parameters = test::randomize_operands(random, op.get_operands());
  return {parameters, op};
}

test::Extents OrthogonalizeTraits::make_random_extents(test::RandomGenerator& random,
                                                       Index max_size) {
  const Index b = random.pick<Index>({1, random.between(2, 8), random.log_between(1, 20)});
  const Index k = random.pick<Index>({0, random.between(1, 20), random.log_between(1, 300)});
  const Index max_rows = std::max(k + b, max_size / (k + b) / (b + 4));
  return {random.one_in(4) ? random.log_between(1, max_rows) : random.between(k + b, max_rows), b,
          k};
}

std::vector<OrthogonalizeProblem> OrthogonalizeTraits::get_self_test_problems(
    const BasicCall<Op>& call) {
  std::vector<Op> problems;
  for (const test::Extents extents : {test::Extents{301, 1, 21}, {150, 3, 5}, {70, 17, 2}}) {
    Op& op = problems.emplace_back(make_problem({call.get_type()}, extents));
    for (const Operand& operand : op.get_operands())
      test::set_layout(*operand.matrix, extents.n == 3);
  }
  return problems;
}

void OrthogonalizeTraits::prepare_inputs(const Op& op, test::RandomGenerator& random) {
  if (!op.basis.empty()) store_orthonormal_basis(op.basis, random);
  const double epsilon = test::get_element_traits(op.x.type).epsilon;
  const int period = random.pick({1, 3, 1000});
  for (Index j = 0; j < op.x.cols; ++j) {
    if (!random.one_in(period)) continue;
    const double factor = random.one_in(4) ? 0 : std::pow(epsilon, random.fraction());
    const bool is_near_basis = random.one_in(2);
    mix_column(op.x, j, factor, is_near_basis ? op.basis : op.x, is_near_basis ? op.basis.cols : j,
               random);
  }
}

void OrthogonalizeTraits::prepare_benchmark_inputs(const Op& op, const Space& space) {
  const Index k = op.basis.cols;
  if (k == 0) return;
  const Workspace workspace(space, size_of(op.x.type) * k * k);
  Op normalize = make_problem({op.x.type}, {op.x.rows, k, 0});
  normalize.x = op.basis;
  normalize.factor.data = workspace.data<char>();
  normalize.rank = op.rank;
  run(space, normalize);

  // C still has uniform random values, as X has.
  Problem product;
  product.a = op.basis;
  product.b = op.coefficients;
  product.c = op.x;
  product.alpha = {2 * std::sqrt(static_cast<double>(op.x.rows) / static_cast<double>(k))};
  product.beta = {1};
  run(space, product);
}

test::ElementError OrthogonalizeTraits::find_max_residual(
    const Op& op, const test::Snapshot& before, const test::Snapshot& after,
    std::span<const test::Position> /*samples*/) {
  const Index n = op.x.rows, k = op.basis.cols, b = op.x.cols;
  ResultCheck check(op, before, after);
  check.check_structure();
  std::vector<Index> rows;
  if (n * (k + b) <= Index{1} << 20) {
    std::vector<Values> columns;
    columns.reserve(k + b);
    for (Index l = 0; l < k + b; ++l) columns.push_back(check.get_column(l));
    for (Index i = 0; i < n; ++i) rows.push_back(i);
    for (Index j = 0; j < b; ++j) {
      for (Index l = 0; l <= k + j; ++l)
        check.check_orthogonality(l, columns[l], j, columns[k + j]);
      check.check_residual(j, rows, [&](std::size_t row, Index l) { return columns[l][row]; });
    }
    return check.maximum;
  }

  // A large problem is sampled: its last column, against the first of [Q V] and on 32 rows.
  const Values v = check.get_column(k + b - 1);
  check.check_orthogonality(k + b - 1, v, b - 1, v);
  check.check_orthogonality(0, check.get_column(0), b - 1, v);
  std::vector<Values> row_values;
  for (Index sample = 0; sample < 32; ++sample) {
    rows.push_back(n - 1 - sample * 2654435761 % n);
    Values& values = row_values.emplace_back(before.get_row(basis_index, rows.back()));
    const Values own = after.get_row(x_index, rows.back());
    values.insert(values.end(), own.begin(), own.end());
  }
  check.check_residual(b - 1, rows, [&](std::size_t row, Index l) { return row_values[row][l]; });
  return check.maximum;
}

}  // namespace inlay
