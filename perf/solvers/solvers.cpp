// The only file that differs between the builds with and without the plugin. It names nothing of
// Inlay.

#include "solvers.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_scal.hpp>
#include <KokkosBlas2_gemv.hpp>
#include <KokkosBlas3_gemm.hpp>
#include <KokkosBlas3_trsm.hpp>
#include <KokkosLapack_potrf.hpp>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "projected.hpp"
#include "stencil.hpp"

namespace perf {
namespace {

using Index = std::int64_t;

Matrix get_columns(const Matrix& x, int first, int count) {
  return Kokkos::subview(x, Kokkos::ALL, std::pair(first, first + count));
}

Vector get_column(const Matrix& x, int j = 0) { return Kokkos::subview(x, Kokkos::ALL, j); }

/// A small matrix on the device and on the host. It is packed at any size, so one copy moves it.
class MirroredMatrix {
 public:
  explicit MirroredMatrix(int capacity) : storage_("small matrix", capacity), mirror_(capacity) {}

  /// Sets the extents, and returns the device's side.
  Matrix reshape(int rows, int cols) { return device_ = Matrix(storage_.data(), rows, cols); }

  HostMatrix get_host() {
    return {mirror_.data(), device_.extent_int(0), device_.extent_int(1), device_.extent_int(0)};
  }
  HostMatrix download() {
    Kokkos::deep_copy(get_host_view(), device_);
    return get_host();
  }
  void upload() { Kokkos::deep_copy(device_, get_host_view()); }

 private:
  using HostView = Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace>;

  HostView get_host_view() {
    return HostView(mirror_.data(), device_.extent(0), device_.extent(1));
  }

  Vector storage_;
  std::vector<double> mirror_;
  Matrix device_;
};

std::vector<double> compute_norms(const Matrix& x) {
  std::vector<double> norms(x.extent(1));
  if (norms.size() == 1) return {KokkosBlas::nrm2(get_column(x))};
  KokkosBlas::nrm2(
      Kokkos::View<double*, Kokkos::LayoutLeft, Kokkos::HostSpace>(norms.data(), norms.size()), x);
  return norms;
}

/// NaN if any ratio is.
double find_largest_ratio(const std::vector<double>& numerators, const double* denominators) {
  double largest = 0;
  for (std::size_t j = 0; j < numerators.size(); ++j) {
    const double ratio = numerators[j] / std::abs(denominators[j]);
    if (ratio > largest || std::isnan(ratio)) largest = ratio;
  }
  return largest;
}

/// y = alpha a x + beta y, or with the transpose of a.
void multiply(const char* trans, double alpha, const Matrix& a, const Matrix& x, double beta,
              const Matrix& y) {
  if (x.extent(1) == 1)
    return KokkosBlas::gemv(trans, alpha, a, get_column(x), beta, get_column(y));
  KokkosBlas::gemm(trans, "N", alpha, a, x, beta, y);
}

/// Factors a block as basis C + V R, where V overwrites it and is orthonormal.
class Orthogonalizer {
 public:
  Orthogonalizer(int width, int max_basis_width)
      : width_(width),
        projections_(2 * width * max_basis_width),
        factors_(2 * width * width),
        result_(static_cast<std::size_t>(max_basis_width + width) * width) {}

  void run(const Matrix& basis, const Matrix& block) {
    basis_width_ = basis.extent_int(1);
    const Matrix projections = projections_.reshape(basis_width_, 2 * width_);
    for (int pass = 0; pass < 2 && basis_width_ > 0; ++pass) {
      const Matrix c = get_columns(projections, pass * width_, width_);
      multiply("T", 1, basis, block, 0, c);
      multiply("N", -1, basis, c, 1, block);
    }
    if (width_ == 1) {
      norm_ = KokkosBlas::nrm2(get_column(block));
      return KokkosBlas::scal(get_column(block), 1 / norm_, get_column(block));
    }
    const Matrix factors = factors_.reshape(width_, 2 * width_);
    for (int pass = 0; pass < 2; ++pass) {
      const Matrix r = get_columns(factors, pass * width_, width_);
      multiply("T", 1, block, block, 0, r);
      KokkosLapack::potrf("U", r);
      KokkosBlas::trsm("R", "U", "N", "N", 1., r, block);
    }
  }

  /// C above R, of the last run.
  HostMatrix download_coefficients() {
    const HostMatrix result{result_.data(), basis_width_ + width_, width_, basis_width_ + width_};
    const HostMatrix c = basis_width_ > 0 ? projections_.download() : HostMatrix{};
    const HostMatrix r = width_ > 1 ? factors_.download() : HostMatrix{};
    for (int j = 0; j < width_; ++j) {
      for (int i = 0; i < basis_width_; ++i) result(i, j) = c(i, j) + c(i, width_ + j);
      for (int i = 0; i < width_; ++i) {
        double sum = width_ == 1 ? norm_ : 0;
        for (int l = i; l <= j && width_ > 1; ++l) sum += r(i, width_ + l) * r(l, j);
        result(basis_width_ + i, j) = sum;
      }
    }
    return result;
  }

 private:
  int width_, basis_width_ = 0;
  double norm_ = 0;
  MirroredMatrix projections_, factors_;  ///< Of the two passes, side by side
  std::vector<double> result_;
};

class LinearSolver : public Solver {
 public:
  LinearSolver(Index order, int width)
      : a_(Stencil::make_shifted(order, 0.5)), b_("B", order, width), x_("X", order, width) {
    fill_pseudorandom(b_);
    b_norms_ = compute_norms(b_);
  }

  double compute_residual() override {
    const Matrix r("R", b_.extent(0), b_.extent(1));
    store_residual(r);
    return find_largest_ratio(compute_norms(r), b_norms_.data());
  }

 protected:
  void store_residual(const Matrix& r) const {
    a_.apply(x_, r);
    KokkosBlas::axpby(1., b_, -1., r);
  }

  Stencil a_;
  Matrix b_, x_;
  std::vector<double> b_norms_;
};

class ConjugateGradients final : public LinearSolver {
 public:
  explicit ConjugateGradients(Index order)
      : LinearSolver(order, 1), r_("r", order), p_("p", order, 1), q_("q", order, 1) {}

  int solve() override {
    const Vector x = get_column(x_), p = get_column(p_), q = get_column(q_);
    Kokkos::deep_copy(x, 0);
    Kokkos::deep_copy(r_, get_column(b_));
    Kokkos::deep_copy(p, r_);
    double rho = KokkosBlas::dot(r_, r_);
    int count = 0;
    for (; std::sqrt(rho) > tolerance * b_norms_[0] && count < max_iteration_count; ++count) {
      a_.apply(p_, q_);
      const double alpha = rho / KokkosBlas::dot(p, q);
      KokkosBlas::axpy(alpha, p, x);
      KokkosBlas::axpy(-alpha, q, r_);
      const double previous_rho = std::exchange(rho, KokkosBlas::dot(r_, r_));
      KokkosBlas::axpby(1., r_, rho / previous_rho, p);
    }
    return count;
  }

 private:
  Vector r_;
  Matrix p_, q_;
};

class Gmres final : public LinearSolver {
 public:
  Gmres(Index order, int width, int restart_length)
      : LinearSolver(order, width),
        width_(width),
        restart_length_(restart_length),
        basis_("basis", order, (restart_length + 1) * width),
        orthogonalizer_(width, restart_length * width),
        least_squares_(width, restart_length),
        y_(restart_length * width * width) {}

  int solve() override {
    Kokkos::deep_copy(x_, 0);
    int count = 0;
    do {
      count += run_cycle();
    } while (!has_converged() && count < max_iteration_count);
    return count;
  }

 private:
  Matrix get_block(int index) const { return get_columns(basis_, index * width_, width_); }

  HostMatrix orthogonalize_block(int index) {
    orthogonalizer_.run(get_columns(basis_, 0, index * width_), get_block(index));
    return orthogonalizer_.download_coefficients();
  }

  bool has_converged() const {
    for (int j = 0; j < width_; ++j) {
      if (least_squares_.get_residual_norm(j) > tolerance * b_norms_[j]) return false;
    }
    return true;
  }

  int run_cycle() {
    store_residual(get_block(0));
    least_squares_.restart(orthogonalize_block(0));
    int count = 0;
    do {
      a_.apply(get_block(count), get_block(count + 1));
      least_squares_.append(orthogonalize_block(++count));
    } while (count < restart_length_ && !has_converged());

    const Matrix y = y_.reshape(count * width_, width_);
    least_squares_.solve(y_.get_host());
    y_.upload();
    multiply("N", 1, get_columns(basis_, 0, count * width_), y, 1, x_);
    return count;
  }

  int width_, restart_length_;
  Matrix basis_;
  Orthogonalizer orthogonalizer_;
  HessenbergLeastSquares least_squares_;
  MirroredMatrix y_;
};

/// The basis is [X P W]: Ritz vectors, search directions and orthonormalized residuals. The image
/// is A times the basis.
class Lobpcg final : public Solver {
 public:
  Lobpcg(Index order, int width)
      : width_(width),
        a_(Stencil::make_with_wells(order, width)),
        basis_("basis", order, 3 * width),
        image_("image", order, 3 * width),
        spare_("spare", order, 3 * width),
        orthogonalizer_(width, 2 * width),
        projected_(9 * width * width),
        coefficients_(6 * width * width),
        eigenvalues_(width) {}

  int solve() override {
    fill_pseudorandom(get_columns(basis_, 0, width_));
    int kept_width = extend_and_project(0), count = 0;
    while (store_residuals(kept_width) > tolerance && count < max_iteration_count) {
      kept_width = extend_and_project(kept_width);
      ++count;
    }
    return count;
  }

  double compute_residual() override {
    a_.apply(get_columns(basis_, 0, width_), get_columns(image_, 0, width_));
    return store_residuals(2 * width_);
  }

 private:
  /// Stores X diag(eigenvalues) - A X from `first_column` on, and returns the largest relative
  /// norm.
  double store_residuals(int first_column) {
    const Matrix w = get_columns(basis_, first_column, width_);
    KokkosBlas::scal(w, get_column(eigenvalues_.reshape(width_, 1)),
                     get_columns(basis_, 0, width_));
    KokkosBlas::axpy(-1., get_columns(image_, 0, width_), w);
    const HostMatrix eigenvalues = eigenvalues_.get_host();
    return find_largest_ratio(compute_norms(w), eigenvalues.data);
  }

  /// Adds the block after `kept_width` columns to the basis, and replaces the basis by the new X
  /// and P, whose total width it returns.
  int extend_and_project(int kept_width) {
    const Matrix w = get_columns(basis_, kept_width, width_);
    orthogonalizer_.run(get_columns(basis_, 0, kept_width), w);
    a_.apply(w, get_columns(image_, kept_width, width_));

    const int order = kept_width + width_, new_width = std::min(order, 2 * width_);
    multiply("T", 1, get_columns(basis_, 0, order), get_columns(image_, 0, order), 0,
             projected_.reshape(order, order));
    const Matrix z = coefficients_.reshape(order, new_width);
    eigenvalues_.reshape(width_, 1);
    compute_ritz_pairs(projected_.download(), width_, eigenvalues_.get_host().data,
                       coefficients_.get_host());
    coefficients_.upload();
    eigenvalues_.upload();
    for (Matrix* vectors : {&basis_, &image_}) {
      multiply("N", 1, get_columns(*vectors, 0, order), z, 0, get_columns(spare_, 0, new_width));
      std::swap(*vectors, spare_);
    }
    return new_width;
  }

  int width_;
  Stencil a_;
  Matrix basis_, image_, spare_;
  Orthogonalizer orthogonalizer_;
  MirroredMatrix projected_, coefficients_, eigenvalues_;
};

}  // namespace

std::unique_ptr<Solver> make_cg(Index order) { return std::make_unique<ConjugateGradients>(order); }

std::unique_ptr<Solver> make_gmres(Index order, int width) {
  return std::make_unique<Gmres>(order, width, width == 1 ? 50 : 10);
}

std::unique_ptr<Solver> make_lobpcg(Index order, int width) {
  return std::make_unique<Lobpcg>(order, width);
}

}  // namespace perf
