#include "projected.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

namespace perf {
namespace {

double compute_dot(int length, const double* x, const double* y) {
  return std::transform_reduce(x, x + length, y, 0.);
}

void add_scaled(int length, double alpha, const double* x, double* y) {
  for (int i = 0; i < length; ++i) y[i] += alpha * x[i];
}

void rotate_vectors(int length, double cosine, double sine, double* x, double* y) {
  for (int i = 0; i < length; ++i) {
    const double first = x[i];
    x[i] = cosine * first + sine * y[i];
    y[i] = cosine * y[i] - sine * first;
  }
}

/// Overwrites `a` with Q^T a Q, of which the diagonal and the subdiagonal are valid, and the
/// identity `q` with Q.
void tridiagonalize(const HostMatrix& a, const HostMatrix& q) {
  const int order = a.rows;
  std::vector<double> v(order), w(order);
  for (int first = 1; first + 1 < order; ++first) {
    const int length = order - first;
    std::copy_n(&a(first, first - 1), length, v.data());
    const double norm = std::copysign(std::sqrt(compute_dot(length, v.data(), v.data())), v[0]);
    if (norm == 0) continue;
    v[0] += norm;
    const double tau = 1 / (norm * v[0]);
    a(first, first - 1) = -norm;

    for (int j = 0; j < length; ++j)
      w[j] = tau * compute_dot(length, &a(first, first + j), v.data());
    add_scaled(length, -tau / 2 * compute_dot(length, v.data(), w.data()), v.data(), w.data());
    for (int j = 0; j < length; ++j) {
      add_scaled(length, -w[j], v.data(), &a(first, first + j));
      add_scaled(length, -v[j], w.data(), &a(first, first + j));
    }
    std::fill(w.begin(), w.end(), 0);
    for (int j = 0; j < length; ++j) add_scaled(order, v[j], &q(0, first + j), w.data());
    for (int j = 0; j < length; ++j) add_scaled(order, -tau * v[j], w.data(), &q(0, first + j));
  }
}

/// Diagonalizes a tridiagonal `t` by implicit QR steps with Wilkinson's shift, and applies the
/// rotations to the columns of `q`.
void diagonalize(const HostMatrix& t, const HostMatrix& q) {
  const auto is_negligible = [&](int i) {
    return std::abs(t(i, i - 1)) <=
           std::numeric_limits<double>::epsilon() * (std::abs(t(i, i)) + std::abs(t(i - 1, i - 1)));
  };
  int step_count = 0;
  for (int last = t.rows - 1; last > 0;) {
    int first = last;
    while (first > 0 && !is_negligible(first)) --first;
    if (first == last) {
      --last;
      continue;
    }
    if (++step_count > 30 * t.rows) throw std::runtime_error("the QR iteration does not converge");
    const double half_gap = (t(last - 1, last - 1) - t(last, last)) / 2, e = t(last, last - 1);
    const double shift =
        t(last, last) - e * e / (half_gap + std::copysign(std::hypot(half_gap, e), half_gap));
    double x = t(first, first) - shift, bulge = t(first + 1, first);
    for (int i = first; i < last; ++i) {
      const double r = std::sqrt(x * x + bulge * bulge), c = x / r, s = bulge / r;
      if (i > first) t(i, i - 1) = r;
      const double upper = t(i, i), lower = t(i + 1, i + 1), coupling = t(i + 1, i);
      t(i, i) = c * c * upper + 2 * c * s * coupling + s * s * lower;
      t(i + 1, i + 1) = s * s * upper - 2 * c * s * coupling + c * c * lower;
      x = t(i + 1, i) = c * s * (lower - upper) + (c * c - s * s) * coupling;
      if (i + 1 < last) {
        bulge = s * t(i + 2, i + 1);
        t(i + 2, i + 1) *= c;
      }
      rotate_vectors(q.rows, c, s, &q(0, i), &q(0, i + 1));
    }
  }
}

/// Makes column `j` orthonormal to those before it.
void orthonormalize_column(const HostMatrix& z, int j) {
  double* const column = &z(0, j);
  for (int pass = 0; pass < 2; ++pass) {
    for (int i = 0; i < j; ++i) {
      add_scaled(z.rows, -compute_dot(z.rows, &z(0, i), column), &z(0, i), column);
    }
  }
  const double scale = 1 / std::sqrt(compute_dot(z.rows, column, column));
  for (int i = 0; i < z.rows; ++i) column[i] *= scale;
}

}  // namespace

HessenbergLeastSquares::HessenbergLeastSquares(int width, int max_block_count)
    : width_(width),
      first_g_column_(max_block_count * width),
      row_length_(first_g_column_ + width),
      elements_(static_cast<std::size_t>(row_length_) * row_length_) {}

void HessenbergLeastSquares::restart(const HostMatrix& initial) {
  column_count_ = 0;
  rotations_.clear();
  for (int i = 0; i < row_length_; ++i) {
    for (int j = 0; j < width_; ++j) at(i, first_g_column_ + j) = i <= j ? initial(i, j) : 0;
  }
}

void HessenbergLeastSquares::rotate_block(const Rotation& rotation, int first_column) {
  rotate_vectors(width_, rotation.cosine, rotation.sine, &at(rotation.upper_row, first_column),
                 &at(rotation.lower_row, first_column));
}

void HessenbergLeastSquares::append(const HostMatrix& columns) {
  const int first = column_count_;
  column_count_ += width_;
  for (int i = 0; i < column_count_ + width_; ++i) {
    for (int j = 0; j < width_; ++j) at(i, first + j) = columns(i, j);
  }
  for (const Rotation& rotation : rotations_) rotate_block(rotation, first);
  for (int j = first; j < column_count_; ++j) {
    for (int i = j + 1; i <= j + width_; ++i) {
      const double r = std::hypot(at(j, j), at(i, j));
      if (r == 0) continue;
      rotations_.push_back({j, i, at(j, j) / r, at(i, j) / r});
      rotate_block(rotations_.back(), first);
      rotate_block(rotations_.back(), first_g_column_);
    }
  }
}

double HessenbergLeastSquares::get_residual_norm(int column) const {
  double norm = 0;
  for (int i = 0; i < width_; ++i)
    norm = std::hypot(norm, at(column_count_ + i, first_g_column_ + column));
  return norm;
}

void HessenbergLeastSquares::solve(const HostMatrix& y) const {
  for (int j = 0; j < width_; ++j) {
    for (int i = column_count_ - 1; i >= 0; --i) {
      const double* const row = &elements_[static_cast<std::size_t>(i) * row_length_];
      const double known = compute_dot(column_count_ - i - 1, row + i + 1, &y(i, j) + 1);
      y(i, j) = (row[first_g_column_ + j] - known) / row[i];
    }
  }
}

void compute_ritz_pairs(const HostMatrix& projected, int width, double* eigenvalues,
                        const HostMatrix& coefficients) {
  const int order = projected.rows;
  std::vector<double> storage(static_cast<std::size_t>(order) * order);
  const HostMatrix vectors{storage.data(), order, order, order};
  for (int j = 0; j < order; ++j) {
    vectors(j, j) = 1;
    for (int i = 0; i < j; ++i) projected(j, i) = projected(i, j);
  }
  tridiagonalize(projected, vectors);
  diagonalize(projected, vectors);

  std::vector<int> ranking(order);
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::sort(ranking, {}, [&](int i) { return projected(i, i); });
  for (int j = 0; j < width; ++j) eigenvalues[j] = projected(ranking[j], ranking[j]);
  for (int j = 0; j < coefficients.cols; ++j) {
    std::copy_n(&vectors(0, ranking[j % width]), order, &coefficients(0, j));
    if (j < width) continue;
    std::fill_n(&coefficients(0, j), width, 0);
    orthonormalize_column(coefficients, j);
  }
}

}  // namespace perf
