#pragma once

// The elementwise steps of mixed products, for the host and the GPU.

#include "inlay/collective/number.hpp"
#include "inlay/mixed_problem.hpp"

namespace inlay {

/// A matrix whose real and imaginary parts may lie apart. The strides count real numbers.
struct SplitMatrix {
  void* data;
  Index row_stride, col_stride;
  Index imag_offset;

  static SplitMatrix of(const Matrix& x) {
    const int count = get_component_count(x.type);
    return {x.data, count * x.row_stride, count * x.col_stride, 1};
  }

  SplitMatrix transposed() const { return {data, col_stride, row_stride, imag_offset}; }

  template <class T>
  INLAY_FUNCTION T load(Index i, Index j) const {
    const auto* const real = locate<T>(i, j);
    return kernels::Number<T>::from_components(real[0], real[kernels::is_complex<T> * imag_offset]);
  }

  template <class T>
  INLAY_FUNCTION void store(Index i, Index j, const T& value) const {
    auto* const real = locate<T>(i, j);
    real[0] = kernels::Number<T>::get_component(value, 0);
    if constexpr (kernels::is_complex<T>) real[imag_offset] = value.imag();
  }

 private:
  template <class T>
  INLAY_FUNCTION kernels::RealOf<T>* locate(Index i, Index j) const {
    return static_cast<kernels::RealOf<T>*>(data) + i * row_stride + j * col_stride;
  }
};

/// to = alpha from + beta to, for under 2^31 elements. Consecutive rows should be close in memory.
struct Conversion {
  SplitMatrix from, to;
  Index rows, cols;
  Scalar alpha{1}, beta{};
  bool conjugates = false;  ///< `from`
};

namespace kernels {

/// Stores alpha x + beta C(i, j), computed in `Sum`. A real factor scales each component alone, as
/// it does where a complex matrix is multiplied as a real one.
template <class Element, class Sum = Element>
class MixedEpilogue {
 public:
  MixedEpilogue(const SplitMatrix& c, const Scalar& alpha, const Scalar& beta)
      : c_(c),
        alpha_(from_scalar<Sum>(alpha)),
        beta_(from_scalar<Sum>(beta)),
        reads_c_(!beta.is(0)) {}

  INLAY_FUNCTION void store(Index i, Index j, const Sum& x) const {
    Sum result = scale(alpha_, x);
    if (reads_c_) result += scale(beta_, convert<Sum>(c_.load<Element>(i, j)));
    c_.store(i, j, convert<Element>(result));
  }

 private:
  INLAY_FUNCTION static Sum scale(const Sum& factor, const Sum& x) {
    if constexpr (is_complex<Sum>) {
      if (factor.imag() == 0) return {factor.real() * x.real(), factor.real() * x.imag()};
    }
    return factor * x;
  }

  SplitMatrix c_;
  Sum alpha_, beta_;
  bool reads_c_;
};

/// One element of a Conversion.
template <class From, class To>
struct ConversionElement {
  SplitMatrix from;
  bool conjugates;
  MixedEpilogue<To> to;

  explicit ConversionElement(const Conversion& conversion)
      : from(conversion.from),
        conjugates(conversion.conjugates),
        to(conversion.to, conversion.alpha, conversion.beta) {}

  INLAY_FUNCTION To load(Index i, Index j) const {
    return conjugate_if(conjugates, convert<To>(from.load<From>(i, j)));
  }
};

/// The types of the inputs of a MixedProblem whose output has the type `C`.
template <class C>
struct MixedInputs {
  using A = std::conditional_t<is_complex<C>, RealOf<C>, float>;
  using B = std::conditional_t<is_complex<C>, C, float>;
};

/// One element of the product, as a sum in double.
template <class C>
class DirectElement {
 public:
  explicit DirectElement(const MixedProblem& problem)
      : a_(SplitMatrix::of(problem.a)),
        b_(SplitMatrix::of(problem.b)),
        c_(SplitMatrix::of(problem.c), problem.alpha, problem.beta),
        row_count_(problem.m()),
        depth_(problem.k()),
        conjugates_(problem.b.conjugate) {}

  /// `index` counts the elements of C by columns.
  INLAY_FUNCTION void operator()(Index index) const {
    const Index j = index / row_count_, i = index - j * row_count_;
    c_.store(i, j, conjugate_if(conjugates_, sum_products<fan_in * fan_in>(i, j, 0, depth_)));
  }

 private:
  using Sum = typename Number<C>::template With<double>;

  /// Summation has three levels. Up to k = 2^21, none adds more terms than this in sequence.
  static constexpr Index fan_in = 128;

  /// Over k in [first, end), in partial sums of `Length` terms.
  template <Index Length>
  INLAY_FUNCTION Sum sum_products(Index i, Index j, Index first, Index end) const {
    Sum sum{};
    for (Index l = first; l < end; l += Length) {
      if constexpr (Length == 1) {
        sum += static_cast<double>(a_.load<typename MixedInputs<C>::A>(i, l)) *
               convert<Sum>(b_.load<typename MixedInputs<C>::B>(l, j));
      } else {
        sum += sum_products<Length / fan_in>(i, j, l, detail::min(l + Length, end));
      }
    }
    return sum;
  }

  SplitMatrix a_, b_;
  MixedEpilogue<C, Sum> c_;
  Index row_count_, depth_;
  bool conjugates_;
};

}  // namespace kernels
}  // namespace inlay
