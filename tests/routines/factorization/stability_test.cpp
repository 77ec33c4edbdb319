// LAPACK's residual ratios, on the kinds of matrix that its own tests use.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "inlay/collective/number.hpp"
#include "int_views.hpp"
#include "runtime/testing/reference.hpp"

namespace inlay::test {
namespace {

constexpr double max_ratio = 30;

/// Column-major, in host memory.
struct HostMatrix {
  Index rows, cols;
  std::vector<Value> values;

  HostMatrix(Index row_count, Index col_count, const Entries& entries)
      : rows(row_count), cols(col_count) {
    for (Index e = 0; e < rows * cols; ++e) values.push_back(entries(e % rows, e / rows));
  }

  Value& operator()(Index i, Index j) { return values[i + j * rows]; }
  Value operator()(Index i, Index j) const { return values[i + j * rows]; }

  HostMatrix get_adjoint() const {
    return {cols, rows, [&](Index i, Index j) { return std::conj((*this)(j, i)); }};
  }

  /// With ones on the diagonal if `part` is strict.
  HostMatrix get_triangle(Part part) const {
    return {rows, cols, [&](Index i, Index j) {
              return contains(part, i, j) ? (*this)(i, j) : i == j ? 1. : 0.;
            }};
  }

  long double get_one_norm() const {
    std::vector<long double> sums(cols);
    for (Index e = 0; e < rows * cols; ++e) sums[e / rows] += std::abs(values[e]);
    return std::ranges::max(sums);
  }
};

/// The 1-norm of x y - expected, or NaN.
long double get_residual_norm(const HostMatrix& x, const HostMatrix& y,
                              const HostMatrix& expected) {
  const HostMatrix adjoint = x.get_adjoint();
  const auto* const left = reinterpret_cast<const double*>(adjoint.values.data());
  long double norm = 0;
  for (Index j = 0; j < y.cols; ++j) {
    const auto* const right = reinterpret_cast<const double*>(&y.values[j * y.rows]);
    long double sum = 0;
    for (Index i = 0; i < x.rows; ++i) {
      long double real = -expected(i, j).real(), imag = -expected(i, j).imag();
      for (Index k = 0; k < 2 * x.cols; k += 2) {
        const long double p = left[2 * i * x.cols + k], q = -left[2 * i * x.cols + k + 1];
        real += p * right[k] - q * right[k + 1];
        imag += p * right[k + 1] + q * right[k];
      }
      sum += std::hypot(real, imag);
    }
    if (std::isnan(sum)) return sum;
    norm = std::max(norm, sum);
  }
  return norm;
}

struct MatrixKind {
  const char* name;
  double condition;
  double scale;
  double grading;  ///< The ratio of the last row's scale to the first's, and of the columns'
};

struct Precision {
  double epsilon, min_normal;
  bool is_complex;

  std::vector<MatrixKind> get_matrix_kinds() const {
    const double tiny = min_normal / epsilon / 4;
    return {{"ill-conditioned", std::sqrt(0.1 / epsilon), 1, 1},
            {"nearly singular", 0.1 / epsilon, 1, 1},
            {"graded", 100, 1, epsilon},
            {"near underflow", 2, tiny, 1},
            {"near overflow", 2, 1 / tiny, 1}};
  }
};

/// Geometrically spaced singular values, between products of random reflectors.
HostMatrix make_hard_matrix(Index order, const MatrixKind& kind, bool is_complex,
                            bool is_hermitian) {
  const auto get_power = [&](double last, Index i) {
    return std::pow(last, static_cast<double>(i) / static_cast<double>(order - 1));
  };
  HostMatrix a(order, order,
               [&](Index i, Index j) { return i == j ? get_power(1 / kind.condition, i) : 0; });
  Random random("hard matrix");
  std::vector<Value> v(order);
  for (int side = 0; side < 4; ++side, a = a.get_adjoint()) {
    double square = 0;
    for (Value& element : v) {
      if (!is_hermitian || side % 2 == 0) {
        element = {random.fraction() - 0.5, is_complex ? random.fraction() - 0.5 : 0};
      }
      square += std::norm(element);
    }
    for (Index j = 0; j < order; ++j) {
      Value product = 0;
      for (Index i = 0; i < order; ++i) product += std::conj(v[i]) * a(i, j);
      for (Index i = 0; i < order; ++i) a(i, j) -= 2 / square * product * v[i];
    }
  }
  // A rotation of the rows moves the large elements off the diagonal.
  return {order, order, [&](Index i, Index j) {
            const Value value =
                !is_hermitian ? a((i + order / 3) % order, j) : (a(i, j) + std::conj(a(j, i))) / 2.;
            return value * (get_power(kind.grading, i) * get_power(kind.grading, j) * kind.scale);
          }};
}

template <class T>
class FactorizationStability : public testing::Test {
 protected:
  using Limits = std::numeric_limits<kernels::RealOf<T>>;
  static constexpr Precision precision{Limits::epsilon() / 2, Limits::min(), is_complex<T>};

  /// One panel or tile of a GPU, and several.
  static constexpr auto orders = std::to_array<Index>({13, 70});

  static HostMatrix download(const Dense<T>& view) {
    return {view.extent_int(0), view.extent_int(1), read(view)};
  }

  static double get_factor_ratio(const HostMatrix& x, const HostMatrix& y, const HostMatrix& a) {
    return get_residual_norm(x, y, a) / a.get_one_norm() / a.rows / precision.epsilon;
  }

  /// `solve` overwrites its argument, which is A times a vector of ones.
  static double get_solve_ratio(const HostMatrix& a,
                                const std::function<void(const Dense<T>&)>& solve) {
    const auto view = matrix<Dense<T>>(a.rows, 1, [&](Index i, Index /*j*/) {
      Value sum = 0;
      for (Index j = 0; j < a.cols; ++j) sum += a(i, j);
      return sum;
    });
    const HostMatrix b = download(view);
    solve(view);
    const HostMatrix x = download(view);
    return get_residual_norm(a, x, b) / a.get_one_norm() / x.get_one_norm() / precision.epsilon;
  }
};

using FactorizationTypes =
    testing::Types<float, double, Kokkos::complex<float>, Kokkos::complex<double>>;
TYPED_TEST_SUITE(FactorizationStability, FactorizationTypes);

TYPED_TEST(FactorizationStability, Cholesky) {
  for (const Index order : this->orders) {
    for (const MatrixKind& kind : this->precision.get_matrix_kinds()) {
      SCOPED_TRACE(detail::text(kind.name, ", order ", order));
      const auto view = matrix<Dense<TypeParam>>(
          order, order, make_hard_matrix(order, kind, this->precision.is_complex, true));
      const HostMatrix a = this->download(view);
      ASSERT_EQ(inlay::potrf("L", view), 0);
      const HostMatrix l = this->download(view).get_triangle(Part::lower);
      EXPECT_LT(this->get_factor_ratio(l, l.get_adjoint(), a), max_ratio);
      EXPECT_LT(this->get_solve_ratio(a, [&](const auto& b) { inlay::potrs("L", view, b); }),
                max_ratio);
    }
  }
}

TYPED_TEST(FactorizationStability, Lu) {
  for (const Index order : this->orders) {
    for (const MatrixKind& kind : this->precision.get_matrix_kinds()) {
      SCOPED_TRACE(detail::text(kind.name, ", order ", order));
      const auto view = matrix<Dense<TypeParam>>(
          order, order, make_hard_matrix(order, kind, this->precision.is_complex, false));
      HostMatrix a = this->download(view);
      const IntVector pivots("pivots", order);
      const auto solve = [&](const auto& b) { EXPECT_EQ(inlay::gesv(view, b, pivots), 0); };
      const auto solve_adjoint = [&](const auto& b) { inlay::getrs("C", view, pivots, b); };
      EXPECT_LT(this->get_solve_ratio(a, solve), max_ratio);
      EXPECT_LT(this->get_solve_ratio(a.get_adjoint(), solve_adjoint), max_ratio);

      const std::vector<int> rows = read_ints(pivots);
      for (Index e = 0; e < order * order; ++e) {
        std::swap(a(e % order, e / order), a(rows[e % order] - 1, e / order));
      }
      const HostMatrix factors = this->download(view);
      EXPECT_LT(this->get_factor_ratio(factors.get_triangle(Part::strictly_lower),
                                       factors.get_triangle(Part::upper), a),
                max_ratio);
    }
  }
}

TEST(Getrf, HasThePivotsOfUnblockedElimination) {
  Random random("pivots");
  for (const auto& [rows, cols] : {std::pair(70, 75), {1100, 20}}) {
    HostMatrix a(rows, cols, uniform(random));
    const auto view = matrix<Dense<Kokkos::complex<double>>>(rows, cols, a);
    std::vector<int> expected;
    for (int k = 0; k < std::min(rows, cols); ++k) {
      const Value* const column = &a(0, k);
      const auto pivot =
          std::ranges::max_element(column + k, column + rows, {}, get_magnitude) - column;
      expected.push_back(static_cast<int>(pivot) + 1);
      for (int j = k; j < cols; ++j) std::swap(a(k, j), a(pivot, j));
      for (int i = k + 1; i < rows; ++i) {
        const Value multiplier = a(i, k) / a(k, k);
        for (int j = k + 1; j < cols; ++j) a(i, j) -= multiplier * a(k, j);
      }
    }
    const IntVector pivots("pivots", expected.size());
    EXPECT_EQ(inlay::getrf(view, pivots), 0);
    EXPECT_EQ(read_ints(pivots), expected);
  }
}

}  // namespace
}  // namespace inlay::test
