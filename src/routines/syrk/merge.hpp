#pragma once

// The pass that scales a block of sums and stores it on one or both sides of C's diagonal.

#include "inlay/collective/gemm/linear_combination.hpp"
#include "inlay/collective/number.hpp"
#include "inlay/context.hpp"

namespace inlay {

/// x = alpha sums + beta x on `part`, for x = `direct` and x = `mirrored`, unless x is empty. All
/// three have the same extents. `sums` and `direct` are column-major, and may be one matrix.
struct Merge {
  Matrix sums, direct, mirrored;
  Scalar alpha{1}, beta;
  Part part = Part::full;  ///< If it is a triangle, the two outputs share their diagonal

  /// Whether `mirrored` gets the conjugates of the sums, whose diagonal herk has made real.
  bool is_hermitian = false;
};

/// Queues a Merge, whose elements have the type that the function was instantiated for.
using MergeFunction = void (*)(const Context& context, const Merge& merge);

namespace kernels {

/// One element of a Merge. It accesses complex numbers by component, because on the host they may
/// have only the alignment of the real type.
template <class T>
class MergeElement {
 public:
  explicit MergeElement(const Merge& merge)
      : sums_(merge.sums.as<Real>()),
        direct_(merge.direct.as<Real>()),
        mirrored_(merge.mirrored.as<Real>()),
        scaling_{from_scalar<T>(merge.alpha), from_scalar<T>(merge.beta)},
        part_(merge.part),
        reads_c_(!merge.beta.is(0)),
        is_hermitian_(merge.is_hermitian) {}

  INLAY_FUNCTION bool has_element(Index i, Index j) const {
    return i < sums_.rows && j < sums_.cols && contains(part_, i, j);
  }

  // `MayBeDiagonal` = false omits the test of i = j.

  template <bool MayBeDiagonal = true>
  INLAY_FUNCTION T load_sum(Index i, Index j) const {
    const T sum = load(sums_, i, j);
    if constexpr (is_complex<T>) {
      // A plain loop leaves a NaN beside a real part that is not finite.
      if (MayBeDiagonal && is_hermitian_ && is_diagonal(i, j)) return {sum.real(), sum.real() * 0};
    }
    return sum;
  }

  INLAY_FUNCTION void store_direct(Index i, Index j, const T& sum) const {
    if (direct_.rows > 0) store(direct_, i, j, sum);
  }

  template <bool MayBeDiagonal = true>
  INLAY_FUNCTION void store_mirrored(Index i, Index j, const T& sum) const {
    const bool is_shared = MayBeDiagonal && is_diagonal(i, j);
    if (mirrored_.rows == 0 || (is_shared && direct_.rows > 0)) return;
    store(mirrored_, i, j, conjugate_if(is_hermitian_ && !is_shared, sum));
  }

 private:
  using Real = RealOf<T>;
  static constexpr int component_count = Number<T>::component_count;

  INLAY_FUNCTION bool is_diagonal(Index i, Index j) const { return i == j && part_ != Part::full; }

  INLAY_FUNCTION static T load(const Strided<Real>& x, Index i, Index j) {
    const Real* const components = &x(component_count * i, component_count * j);
    return Number<T>::from_components(components[0], components[component_count - 1]);
  }

  INLAY_FUNCTION void store(const Strided<Real>& x, Index i, Index j, const T& sum) const {
    const T result = reads_c_ ? scaling_(sum, load(x, i, j)) : scaling_(sum);
    Real* const components = &x(component_count * i, component_count * j);
    INLAY_UNROLL
    for (int c = 0; c < component_count; ++c) components[c] = Number<T>::get_component(result, c);
  }

  Strided<Real> sums_, direct_, mirrored_;
  LinearCombination<T, true> scaling_;
  Part part_;
  bool reads_c_, is_hermitian_;
};

}  // namespace kernels
}  // namespace inlay
