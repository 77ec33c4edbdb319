#pragma once

#include <complex>
#include <limits>

#include "routines/qr/host/column_kernels.hpp"
#include "routines/qr/panel.hpp"

namespace inlay::qr {

/// The Executor of one host thread. Contiguous columns go to the SIMD kernels.
template <class T>
class HostExecutor {
  using Real = RealOf<T>;

 public:
  /// `eliminate` needs `scratch` for two square matrices of the panel's width.
  template <class Isa>
  static HostExecutor make(T* scratch = nullptr) {
    return HostExecutor(ColumnKernels<Isa, Real, Number<T>::component_count>(), scratch);
  }

  static int get_rank() { return 0; }
  static int get_size() { return 1; }
  static void synchronize() {}
  static bool is_any(bool predicate) { return predicate; }

  Real sum_squares(const Strided<T>& x, Real factor) const {
    if (can_use_simd(x)) return sum_squares_(x.rows, get_reals(x.data), factor);
    long double sum = 0;
    for (Index i = 0; i < x.rows; ++i) sum += get_squared_modulus(load(x, i, 0) * factor);
    return static_cast<Real>(sum);
  }

  void scale(const Strided<T>& x, Real factor, T ratio) const {
    if (x.row_stride == 1) return scale_(x.rows, get_reals(x.data), factor, get_reals(&ratio));
    for (Index i = 0; i < x.rows; ++i) store(x, i, 0, load(x, i, 0) * factor * ratio);
  }

  void reflect(const Strided<T>& tail, T tau, const Strided<T>& c) const {
    if (can_use_simd(tail) && c.row_stride == 1 && !tail.conjugate) {
      return reflect_(tail.rows, get_reals(tail.data), get_reals(&tau), get_reals(c.data),
                      c.col_stride, c.cols);
    }
    for (Index j = 0; j < c.cols; ++j) {
      auto dot = widen(load(c, 0, j));
      for (Index i = 0; i < tail.rows; ++i) {
        dot += widen(get_conjugate(load(tail, i, 0))) * widen(load(c, i + 1, j));
      }
      const T factor = tau * Number<T>::from_components(static_cast<Real>(dot.real()),
                                                        static_cast<Real>(dot.imag()));
      store(c, 0, j, load(c, 0, j) - factor);
      for (Index i = 0; i < tail.rows; ++i) {
        store(c, i + 1, j, load(c, i + 1, j) - load(tail, i, 0) * factor);
      }
    }
  }

  bool eliminate(const Panel<T>& panel, const EliminationRequest<Real>& request) const {
    if (!factor_gram(panel, request)) return false;
    if (request.shift < 0) {
      factor_gram(panel, {0, request.finite_count});
      reconstruct(panel);
      return true;
    }
    for_each_upper(*this, panel.width, [&](int i, int j) {
      panel.factor[panel.get_index(i, j)] = scratch_[panel.get_index(j, i)];
    });
    return true;
  }

 private:
  static bool can_use_simd(const Strided<T>& x) {
    return x.row_stride == 1 && x.rows <= max_simd_rows;
  }

  static std::complex<long double> widen(const T& x) { return {get_real(x), get_imag(x)}; }

  template <class Kernels>
  HostExecutor(Kernels /*kernels*/, T* scratch)
      : sum_squares_(&Kernels::sum_squares),
        scale_(&Kernels::scale),
        reflect_(&Kernels::reflect),
        scratch_(scratch) {}

  static Real* get_reals(T* elements) { return reinterpret_cast<Real*>(elements); }

  /// row[first, end) -= sum of factor(l) * rows[l][first, end) for l below `count`. Four terms at
  /// a time save loads and stores of `row`.
  template <class Factor>
  static void subtract_rows(T* __restrict row, int first, int end, const T* rows, int count,
                            const Factor& get_factor) {
    int l = 0;
    for (; l + 4 <= count; l += 4) {
      const T factors[] = {get_factor(l), get_factor(l + 1), get_factor(l + 2), get_factor(l + 3)};
      const T* const x = rows + l * end;
      for (int k = first; k < end; ++k) {
        row[k] -= (factors[0] * x[k] + factors[1] * x[k + end]) +
                  (factors[2] * x[k + 2 * end] + factors[3] * x[k + 3 * end]);
      }
    }
    for (; l < count; ++l) {
      const T factor = get_factor(l);
      for (int k = first; k < end; ++k) row[k] -= factor * rows[l * end + k];
    }
  }

  /// Leaves the Cholesky factor of G + shift diag(G) in scratch, by rows.
  bool factor_gram(const Panel<T>& panel, const EliminationRequest<Real>& request) const {
    const int width = panel.width;
    for (int i = 0; i < width; ++i) {
      T* const row = scratch_ + i * width;
      for (int k = i; k < width; ++k) row[k] = panel.gram[panel.get_index(i, k)];
      row[i] *= 1 + request.shift;
      subtract_rows(row, i, width, scratch_, i,
                    [&](int l) { return get_conjugate(scratch_[l * width + i]); });
      const bool is_finite = i < request.finite_count;
      if (is_finite && !(get_real(row[i]) > 0)) return false;
      const Real root =
          is_finite ? std::sqrt(get_real(row[i])) : std::numeric_limits<Real>::quiet_NaN();
      const Real inverse = 1 / root;
      row[i] = T(root);
      for (int k = i + 1; k < width; ++k) row[k] *= inverse;
    }
    return true;
  }

  /// Crout's order: step j completes row j of U and column j of V, which are rows in scratch.
  void reconstruct(const Panel<T>& panel) const {
    const int width = panel.width;
    T* const upper = scratch_;  // row j of R becomes that of U
    T* const lower = scratch_ + width * width;
    for (int j = 0; j < width; ++j) {
      T* const row = upper + j * width;
      T* const column = lower + j * width;
      for (int i = j; i < width; ++i) column[i] = load(panel.a, i, j);
      subtract_rows(column, j, width, lower, j, [&](int l) { return upper[l * width + j]; });
      const T alpha = column[j];
      const Real sign = -std::copysign(Real(1), get_real(alpha));
      const Real beta = sign * get_real(row[j]);
      for (int k = j + 1; k < width; ++k) {
        const T element = row[k] * sign;
        row[k] = load(panel.a, j, k) - element;
        store(panel.a, j, k, element);
      }
      subtract_rows(row, j + 1, width, upper, j, [&](int l) { return lower[l * width + j]; });
      row[j] = alpha - beta;
      store(panel.a, j, j, T(beta));
      store(panel.tau, j, 0, -row[j] / beta);
      const T inverse = get_reciprocal(row[j]);
      for (int i = j + 1; i < width; ++i) store(panel.a, i, j, column[i] *= inverse);
      for (int k = j; k < width; ++k) panel.factor[panel.get_index(j, k)] = row[k];
    }
  }

  Real (*sum_squares_)(Index, const Real*, Real);
  void (*scale_)(Index, Real*, Real, const Real*);
  void (*reflect_)(Index, const Real*, const Real*, Real*, Index, Index);
  T* scratch_;
};

}  // namespace inlay::qr
