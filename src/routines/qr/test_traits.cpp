#include "routines/qr/test_traits.hpp"

#include <algorithm>
#include <map>
#include <numbers>

namespace inlay {
namespace qr {
namespace {

using test::Value;

// Indices of the operands.
constexpr std::size_t reflectors_operand = 0, tau_operand = 1, output_operand = 2;

/// Has the range and the precision to check doubles.
struct Extended {
  long double real = 0, imag = 0;
};

Value make_random_value(test::RandomGenerator& random, Type type) {
  const double real = 2 * random.fraction() - 1;
  return {real, is_complex(type) ? 2 * random.fraction() - 1 : 0};
}

long double get_norm(std::span<const Value> x) {
  long double sum = 0;
  for (const Value& element : x) {
    const long double real = element.real(), imag = element.imag();
    sum += real * real + imag * imag;
  }
  return std::sqrt(sum);
}

/// x -= tau v (v^H x), where v has a one at `first`, and below it the elements of `column`.
void apply_reflector(const std::vector<Value>& column, Index first, Value tau,
                     std::vector<Extended>& x) {
  const auto* const v = reinterpret_cast<const double*>(column.data());
  Extended* const y = x.data();
  const Index rows = std::ssize(x);
  Extended dot = y[first];
  for (Index i = first + 1; i < rows; ++i) {
    dot.real += v[2 * i] * y[i].real + v[2 * i + 1] * y[i].imag;
    dot.imag += v[2 * i] * y[i].imag - v[2 * i + 1] * y[i].real;
  }
  const Extended factor{tau.real() * dot.real - tau.imag() * dot.imag,
                        tau.real() * dot.imag + tau.imag() * dot.real};
  y[first] = {y[first].real - factor.real, y[first].imag - factor.imag};
  for (Index i = first + 1; i < rows; ++i) {
    y[i].real -= v[2 * i] * factor.real - v[2 * i + 1] * factor.imag;
    y[i].imag -= v[2 * i] * factor.imag + v[2 * i + 1] * factor.real;
  }
}

class ResidualCheck {
 public:
  ResidualCheck(const QrProblem& problem, const test::Snapshot& before, const test::Snapshot& after)
      : problem_(problem),
        before_(before),
        after_(after),
        traits_(test::get_element_traits(problem.a.type)),
        is_factorization_(problem.routine == QrRoutine::geqrf),
        growth_(is_factorization_ ? std::sqrt(std::min<Index>(problem.a.rows, 64)) : 1),
        tau_(problem.tau.empty()
                 ? std::vector<Value>()
                 : (is_factorization_ ? after : before).get_column(tau_operand, 0)) {}

  /// Applies each reflector to the sampled columns of the input, and compares with the output.
  void check_columns(std::span<const test::Position> samples) {
    std::map<Index, std::vector<Extended>> columns;
    for (const test::Position& sample : samples) {
      std::vector<Extended>& x = columns[sample.j];
      if (!x.empty()) continue;
      for (const Value& value : get_input(sample.j)) x.push_back({value.real(), value.imag()});
    }
    const bool is_adjoint = is_factorization_ || problem_.is_adjoint;
    for (Index step = 0, count = std::ssize(tau_); step < count; ++step) {
      const Index l = is_adjoint ? step : count - 1 - step;
      const std::vector<Value> v = get_reflector(l);
      if (is_factorization_) check_reflector(v, l);
      for (auto& [j, x] : columns) {
        if (j < l && problem_.routine != QrRoutine::gemqr) continue;  // zero from row l on
        apply_reflector(v, l, is_adjoint ? std::conj(tau_[l]) : tau_[l], x);
      }
    }
    for (const auto& [j, x] : columns) {
      const std::vector<Value> output = get_output(j);
      const long double norm = get_norm(get_input(j));
      for (Index i = 0; i < std::ssize(x); ++i) compare({i, j}, output[i], x[i], norm);
    }
  }

  /// Q preserves the inner product of two columns. This reads three columns, where the full check
  /// would read them all.
  void check_inner_product(test::Position sample) {
    const Index other = sample.i % problem_.a.cols;
    const auto get_inner_product = [](const std::vector<Value>& x, const std::vector<Value>& y) {
      Extended sum;
      for (std::size_t i = 0; i < x.size(); ++i) {
        const Value product = std::conj(x[i]) * y[i];
        sum = {sum.real + product.real(), sum.imag + product.imag()};
      }
      return sum;
    };
    const std::vector<Value> x = get_input(other), y = get_input(sample.j);
    const Extended actual = get_inner_product(get_output(other), get_output(sample.j));
    compare(sample, Value(static_cast<double>(actual.real), static_cast<double>(actual.imag)),
            get_inner_product(x, y), 2 * get_norm(x) * get_norm(y));
    if (is_factorization_ && sample.j < std::ssize(tau_)) {
      check_reflector(get_reflector(sample.j), sample.j);
    }
  }

  test::ElementError maximum;

 private:
  std::vector<Value> get_input(Index j) const {
    if (problem_.routine != QrRoutine::gegqr) return before_.get_column(output_operand, j);
    std::vector<Value> unit(problem_.a.rows);
    unit[j] = 1;
    return unit;
  }

  std::vector<Value> get_output(Index j) const {
    std::vector<Value> column = after_.get_column(output_operand, j);
    if (is_factorization_ && j < problem_.a.rows) {
      std::fill(column.begin() + j + 1, column.end(), Value());
    }
    return column;
  }

  std::vector<Value> get_reflector(Index l) const {
    if (problem_.routine == QrRoutine::gemqr) return before_.get_column(reflectors_operand, l);
    return (is_factorization_ ? after_ : before_).get_column(output_operand, l);
  }

  /// A reflector is unitary if |tau|^2 |v|^2 = 2 Re(tau), and it leaves a real element of R.
  void check_reflector(const std::vector<Value>& column, Index l) {
    const long double tail_norm = get_norm(std::span(column).subspan(l + 1));
    const long double expected = std::norm(tau_[l]) * (1 + tail_norm * tail_norm) / 2;
    compare({l, 0}, tau_[l].real(), {expected}, expected, "vector tau");
    compare({l, l}, column[l], {column[l].real()}, 0);
  }

  void compare(test::Position position, Value actual, Extended expected, long double scale,
               const char* name = nullptr) {
    const long double error =
        std::abs(actual.real() - expected.real) + std::abs(actual.imag() - expected.imag);
    // Each reflector rounds a subnormal element once.
    const long double unit =
        traits_.epsilon * growth_ * scale + traits_.denorm_min * (1.L + tau_.size());
    if (error <= maximum.ratio * unit) return;
    maximum.keep_max({static_cast<double>(error / unit), position.i, position.j, actual,
                      Value(static_cast<double>(expected.real), static_cast<double>(expected.imag)),
                      name});
  }

  const QrProblem& problem_;
  const test::Snapshot &before_, &after_;
  const test::ElementTraits& traits_;
  bool is_factorization_;
  double growth_;  ///< Rounding errors of sums over repeated rows do not cancel
  std::vector<Value> tau_;
};

/// Random unitary reflectors, some of which are the identity.
void fill_reflectors(const Matrix& v, const Matrix& tau, test::RandomGenerator& random) {
  for (Index j = 0; j < tau.rows; ++j) {
    const Matrix tail = v.block(j + 1, j, v.rows, 1);
    const double scale = random.fraction() / std::sqrt(static_cast<double>(tail.rows + 1));
    long double squared_norm = 1;
    test::store_entries(tail, [&](Index /*i*/, Index /*j*/) {
      const Value value =
          test::get_element_traits(v.type).round(scale * make_random_value(random, v.type));
      squared_norm += std::norm(value);
      return value;
    });
    const double angle = is_complex(v.type) ? std::numbers::pi * (random.fraction() - 0.5) : 0;
    const Value coefficient = (1. + std::polar(1., angle)) / static_cast<double>(squared_norm);
    test::store_entries(tau.block(j, 0, 1, 1), [&](Index /*i*/, Index /*j*/) {
      return random.one_in(10) ? Value() : coefficient;
    });
  }
}

}  // namespace

void fill_test_matrix(const Matrix& a, MatrixKind kind, test::RandomGenerator& random) {
  const test::ElementTraits& traits = test::get_element_traits(a.type);
  const auto rows = static_cast<double>(a.rows), cols = static_cast<double>(a.cols);
  const double small = traits.denorm_min / traits.epsilon / traits.epsilon;  // as in LAPACK's tests
  std::vector<Value> values(a.rows * a.cols);
  for (Value& value : values) value = make_random_value(random, a.type);
  const auto get_value = [&](Index i, Index j) -> Value& { return values[i + j * a.rows]; };
  const auto get_fraction = [](Index index, double extent) {
    return static_cast<double>(index) / std::max(extent - 1, 1.);
  };
  for (Index i = 0; i < a.rows && kind == MatrixKind::graded; ++i) {
    // The reflector of a vector of ones mixes the scaled columns.
    Value sum = 0;
    for (Index j = 0; j < a.cols; ++j) {
      sum += get_value(i, j) *= std::pow(traits.epsilon, get_fraction(j, cols));
    }
    for (Index j = 0; j < a.cols; ++j) get_value(i, j) -= sum * (2 / cols);
  }
  test::store_entries(a, [&](Index i, Index j) -> Value {
    const Value value = get_value(i, j);
    switch (kind) {
      case MatrixKind::graded_columns:
        return value * std::pow(small, static_cast<double>(j * 3 % 7 - 3) / 3);
      case MatrixKind::graded_rows:
        return value * std::pow(traits.epsilon, 2 * get_fraction(a.rows - 1 - i, rows));
      case MatrixKind::monomials:
        return std::pow(get_fraction(i, rows), static_cast<double>(j));
      case MatrixKind::nearly_singular:
        return j + 1 < a.cols ? value : get_value(i, 0) + 4 * traits.epsilon * value;
      case MatrixKind::rank_two:
        return static_cast<double>((i % 5 - 2) * (j % 3 + 1) + (i % 7) * (j % 4 - 1));
      case MatrixKind::ones:
        return 1;
      case MatrixKind::zero_columns:
        return j % 3 == 1 ? Value() : j == 0 ? Value(i == 1 ? 1 : 0) : value;
      case MatrixKind::triangular:
        return i <= j ? value : Value();
      case MatrixKind::near_underflow:
        return value * small;
      case MatrixKind::subnormal:
        return value * (1024 * traits.denorm_min);
      case MatrixKind::near_overflow:
        return value / small;
      default:
        return value;
    }
  });
}

}  // namespace qr

QrProblem TestTraits<QrProblem>::make_problem(test::Signature signature, test::Extents extents) {
  const auto routine = static_cast<QrRoutine>(signature.routine);
  const Index rows = extents.m;
  const Index cols = routine == QrRoutine::gegqr ? std::min(rows, extents.n) : extents.n;
  const Index count = std::min(rows, routine == QrRoutine::gemqr ? extents.k : cols);
  return {std::array{"inlay::geqrf", "inlay::gegqr", "inlay::gemqr"}[signature.routine], routine,
          test::make_packed_matrix(signature.type, rows, cols),
          test::make_packed_matrix(signature.type, count, 1),
          routine == QrRoutine::gemqr ? test::make_packed_matrix(signature.type, rows, count)
                                      : Matrix()};
}

/// Tall or roughly square, with m n k up to about four times `max_size`.
test::Extents TestTraits<QrProblem>::make_random_extents(test::RandomGenerator& random,
                                                         Index max_size) {
  const auto max_width = static_cast<Index>(2 * std::cbrt(static_cast<double>(max_size)));
  const Index n =
      random.one_in(2) ? random.between(1, max_width) : random.log_between(1, max_width);
  const Index k = random.log_between(1, max_width), width = std::max(n, k);
  const Index max_rows = std::min(4 * max_size / (width * width), max_size / width);
  return {random.one_in(4) ? random.between(1, width + 8)
                           : random.between(1, std::max(max_rows, width)),
          n, k};
}

test::TestCase<QrProblem> TestTraits<QrProblem>::make_random_case(test::RandomGenerator& random,
                                                                  test::Signature signature,
                                                                  test::Extents extents) {
  QrProblem problem = make_problem(signature, extents);
  if (problem.routine == QrRoutine::gegqr && random.one_in(3)) {
    problem.tau.rows = random.between(0, problem.tau.rows);
  }
  const test::CaseParameters parameters = test::randomize_operands(random, problem.get_operands());
  const bool is_product = problem.routine == QrRoutine::gemqr;
  problem.is_adjoint = is_product && random.one_in(2);
  problem.reflectors.conjugate = is_product && is_complex(signature.type) && random.one_in(2);
  problem.tau.conjugate = problem.reflectors.conjugate;
  return {parameters, problem};
}

void TestTraits<QrProblem>::prepare_inputs(const QrProblem& problem,
                                           test::RandomGenerator& random) {
  if (problem.routine != QrRoutine::geqrf) {
    const Matrix& v = problem.routine == QrRoutine::gemqr ? problem.reflectors : problem.a;
    return qr::fill_reflectors(v, problem.tau, random);
  }
  if (random.one_in(3)) return;
  const auto kind = static_cast<qr::MatrixKind>(random.between(0, qr::matrix_kind_count - 1));
  qr::fill_test_matrix(problem.a, kind, random);
}

void TestTraits<QrProblem>::prepare_benchmark_inputs(const QrProblem& problem, const Space& space) {
  if (problem.routine == QrRoutine::geqrf) return;
  const Matrix& v = problem.routine == QrRoutine::gemqr ? problem.reflectors : problem.a;
  run(space, QrProblem{problem.caller, QrRoutine::geqrf, v, problem.tau});
}

test::ElementError TestTraits<QrProblem>::find_max_residual(
    const QrProblem& problem, const test::Snapshot& before, const test::Snapshot& after,
    std::span<const test::Position> samples) {
  qr::ResidualCheck check(problem, before, after);
  const Matrix& a = problem.a;
  if (std::ssize(samples) >= a.cols * a.rows || a.rows * problem.tau.rows <= Index{1} << 20) {
    check.check_columns(samples);
  } else if (problem.routine == QrRoutine::gemqr) {
    check.check_columns(samples.first(1));  // an unchanged C would preserve inner products too
  } else {
    for (const test::Position& sample : samples) check.check_inner_product(sample);
  }
  return check.maximum;
}

bool TestTraits<QrProblem>::apply_benchmark_option(QrProblem& problem, std::string_view option) {
  if (problem.routine != QrRoutine::gemqr || (option != "N" && option != "C")) return false;
  problem.is_adjoint = option == "C";
  return true;
}

/// They reach one reflector at a time, a panel with and without herk and trsm, and two panels.
std::vector<QrProblem> TestTraits<QrProblem>::get_self_test_problems(
    const BasicCall<QrProblem>& call) {
  const test::Signature signature{call.get_type(), false, call.problem.get_routine_index()};
  std::vector<QrProblem> problems;
  for (const test::Extents extents :
       {test::Extents{9, 7, 5}, {3001, 3, 3}, {400, 21, 21}, {140, 67, 67}}) {
    const bool is_row_major = problems.size() % 2 == 0;
    QrProblem& problem = problems.emplace_back(make_problem(signature, extents));
    problem.is_adjoint = is_row_major && problem.routine == QrRoutine::gemqr;
    for (const Operand& operand : problem.get_operands()) {
      test::set_layout(*operand.matrix, is_row_major);
    }
  }
  return problems;
}

}  // namespace inlay
