#pragma once

// Householder QR of a panel from its Gram matrix.
//
// With G = A^H A = R^H R, Gaussian elimination of the top block of A minus [S R; 0], with signs S
// that avoid cancellation, gives V U: V holds the reflectors, and S R is the triangular factor
// (Householder reconstruction). So the other rows of V are one triangular solve with U.
//
// The loss of orthogonality is the rounding error of G over its smallest eigenvalue, after scaling
// to a unit diagonal. Until that eigenvalue exceeds `min_eigenvalue`, each pass replaces A with
// A inverse(F), where F is the Cholesky factor of G plus a shift. That is backward stable, and
// multiplies small eigenvalues by 1 / shift. One ulp of each column's norm, added to the diagonal,
// gives a rank-deficient matrix eigenvalues to multiply.
//
// Besides the members in householder.hpp, an Executor has `eliminate(panel, request)`, which ends
// with a barrier.

#include "routines/qr/householder.hpp"

namespace inlay::qr {

/// The triangular factor and a tile of rows must fit 64 KB of scratch together, and the elimination
/// the 256 registers of RDNA.
template <class T>
inline constexpr int max_panel_width = kernels::is_complex<T> ? 48 : 64;

inline constexpr double min_eigenvalue = 0.125;

/// The original panel is a * accumulated * diag(scales). The square matrices are upper triangular,
/// column-major and in workspace.
template <class T>
struct Panel {
  Strided<T> a, tau;
  int width;
  T* gram;
  T* factor;
  T* accumulated;
  RealOf<T>* scales;

  /// A singular float matrix takes five passes. After this many, reflectors finish the panel.
  int max_pass_count = 12;

  static constexpr std::size_t get_workspace_bytes(Index width) {
    return detail::round_up(sizeof(T) * (3 * width + 1) * width, 256);
  }

  Panel(const Matrix& matrix, const Matrix& coefficients, void* workspace)
      : a(matrix.as<T>()),
        tau(coefficients.as<T>()),
        width(static_cast<int>(a.cols)),
        gram(static_cast<T*>(workspace)),
        factor(gram + width * width),
        accumulated(factor + width * width),
        scales(reinterpret_cast<RealOf<T>*>(accumulated + width * width)) {}

  INLAY_FUNCTION int get_index(int i, int j) const { return i + j * width; }
  INLAY_FUNCTION RealOf<T> get_squared_norm(int j) const { return get_real(gram[get_index(j, j)]); }
};

/// `eliminate` returns false, and changes at most `factor`, unless the leading `finite_count`
/// columns of G + shift diag(G) are positive definite. With a positive shift it then stores the
/// Cholesky factor in `factor`. Otherwise it stores U there, S R and V in the top block of the
/// panel, and tau. Columns from `finite_count` on become NaN.
template <class Real>
struct EliminationRequest {
  Real shift;
  int finite_count;
};

/// Calls `function(i, j)` for the upper triangle, spread over the executor's threads.
template <class Executor, class Function>
INLAY_FUNCTION void for_each_upper(const Executor& executor, int order, const Function& function) {
  INLAY_NO_UNROLL
  for (int e = executor.get_rank(); e < order * order; e += executor.get_size()) {
    if (e % order <= e / order) function(e % order, e / order);
  }
  executor.synchronize();
}

/// gram = triangle * accumulated.
template <class Executor, class T>
INLAY_FUNCTION void multiply_factors(const Executor& executor, const Panel<T>& panel,
                                     const Strided<T>& triangle) {
  for_each_upper(executor, panel.width, [&](int i, int j) {
    T sum = T();
    for (int l = i; l <= j; ++l) {
      multiply_add(sum, load(triangle, i, l), panel.accumulated[panel.get_index(l, j)]);
    }
    panel.gram[panel.get_index(i, j)] = sum;
  });
}

/// Starts the accumulated factor, and makes `factor` the powers of two that bring columns in range.
template <class Executor, class T>
INLAY_FUNCTION void start_preconditioning(const Executor& executor, const Panel<T>& panel) {
  for_each_upper(executor, panel.width, [&](int i, int j) {
    const RealOf<T> scale = 1 / Range<RealOf<T>>::get_factor(panel.get_squared_norm(j));
    panel.accumulated[panel.get_index(i, j)] = T(i == j ? 1 : 0);
    panel.factor[panel.get_index(i, j)] = T(i == j ? scale : 0);
    if (i == j) panel.scales[j] = scale;
  });
}

/// Replaces each zero column with one of the identity, which then adds nothing to the original
/// panel, and perturbs the others.
template <class Executor, class T>
INLAY_FUNCTION void perturb_diagonal(const Executor& executor, const Panel<T>& panel) {
  using Real = RealOf<T>;
  for (int j = executor.get_rank(); j < panel.width; j += executor.get_size()) {
    const Real squared_norm = panel.get_squared_norm(j);
    const T diagonal = load(panel.a, j, j);
    if (squared_norm < Range<Real>::min_normal) {
      store(panel.a, j, j, T(1));
      panel.gram[panel.get_index(j, j)] = T(1);
      for (int l = j; l < panel.width; ++l) panel.accumulated[panel.get_index(j, l)] = T();
    } else {
      const Real ulp = Range<Real>::epsilon * std::sqrt(squared_norm);
      store(panel.a, j, j, diagonal + std::copysign(ulp, get_real(diagonal)));
    }
  }
  executor.synchronize();
}

/// Turns the triangular factor of the preconditioned panel into that of the original one.
template <class Executor, class T>
INLAY_FUNCTION void undo_preconditioning(const Executor& executor, const Panel<T>& panel) {
  multiply_factors(executor, panel, panel.a);
  for_each_upper(executor, panel.width, [&](int i, int j) {
    store(panel.a, i, j, panel.gram[panel.get_index(i, j)] * panel.scales[j]);
  });
}

/// Takes the Gram matrix of pass `pass`, counted from 0, and computes `factor`. If it returns true,
/// the factorization is complete once the rows below the top block are multiplied by the inverse of
/// `factor`. Otherwise all rows are, and another pass follows.
template <class Executor, class T>
INLAY_FUNCTION bool analyze_gram(const Executor& executor, const Panel<T>& panel, int pass) {
  using Real = RealOf<T>;
  const int width = panel.width;
  int finite_count = width;
  bool has_zero_column = false;
  if (pass == 0) {
    bool is_out_of_range = false;
    for (int j = executor.get_rank(); j < width; j += executor.get_size()) {
      is_out_of_range = is_out_of_range || Range<Real>::get_factor(panel.get_squared_norm(j)) != 1;
    }
    if (executor.is_any(is_out_of_range)) {
      start_preconditioning(executor, panel);
      return false;
    }
  } else {
    for (int j = width - 1; j >= 0; --j) {
      const Real squared_norm = panel.get_squared_norm(j);
      if (!(squared_norm <= Range<Real>::max_finite)) finite_count = j;
      has_zero_column = has_zero_column || squared_norm < Range<Real>::min_normal;
    }
    executor.synchronize();
  }

  // One call site, because the elimination is unrolled on a GPU.
  const Real min_shift = 4 * static_cast<Real>(width + 4) * Range<Real>::epsilon;
  Real shift = -Real(min_eigenvalue);
  bool is_factored = false;
  INLAY_NO_UNROLL
  while (pass < panel.max_pass_count && shift < 16 * static_cast<Real>(width)) {
    is_factored = (shift > 0 || !has_zero_column) &&
                  executor.eliminate(panel, EliminationRequest<Real>{shift, finite_count});
    if (is_factored) break;
    if (shift < 0) {
      if (pass == 0) start_preconditioning(executor, panel);
      perturb_diagonal(executor, panel);
    }
    shift = shift < 0 ? min_shift : 8 * shift;
  }

  if (is_factored && shift > 0) {
    multiply_factors(executor, panel, Strided<T>{panel.factor, width, width, 1, width});
    for_each_upper(executor, width, [&](int i, int j) {
      panel.accumulated[panel.get_index(i, j)] = panel.gram[panel.get_index(i, j)];
    });
    return false;
  }
  if (!is_factored) {
    factor_unblocked(executor, panel.a, panel.tau);
    for_each_upper(executor, width,
                   [&](int i, int j) { panel.factor[panel.get_index(i, j)] = T(i == j ? 1 : 0); });
  }
  if (pass > 0) undo_preconditioning(executor, panel);
  return true;
}

/// One step of the reconstruction, from the pivot of G and that of the top block.
template <class T>
struct ReconstructionStep {
  RealOf<T> row_factor;  ///< From a row of G to that of S R
  T column_factor;       ///< From a column of the top block to that of V

  INLAY_FUNCTION static ReconstructionStep make(RealOf<T> gram_pivot, const T& alpha) {
    const RealOf<T> factor = -std::copysign(arch::get_reciprocal_sqrt(gram_pivot), get_real(alpha));
    return {factor, get_reciprocal(alpha - gram_pivot * factor)};
  }
};

}  // namespace inlay::qr
