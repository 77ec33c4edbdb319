#pragma once

// The factors of the elementwise routines: scalars, and Views on the host or the device.

#include <type_traits>

#include "inlay/views.hpp"

namespace inlay {

/// A factor for each column: `values`, a row in the execution space's memory, or if that is empty
/// `scalar` for all.
struct ColumnFactors {
  Scalar scalar;
  Matrix values{};

  bool is(double value) const { return values.empty() && scalar.is(value); }
};

/// F has the element type of Y, or the real type of that.
template <class F, class Y>
concept HasElementOrMagnitudeType =
    HaveSameElementType<F, Y> ||
    std::is_same_v<typename F::non_const_value_type, detail::MagnitudeOf<Y>>;

/// A number that converts to Y's element type.
template <class F, class Y>
concept ScalarFactor =
    !Kokkos::is_view<F>::value && std::is_convertible_v<F, typename Y::non_const_value_type>;

/// A View of rank 0 in host memory, which is read at the time of the call.
template <class F, class Y>
concept HostFactorView =
    StridedView<F> && HasRank<F, 0> && AccessibleFrom<F, Kokkos::DefaultHostExecutionSpace> &&
    ScalarFactor<typename F::non_const_value_type, Y>;

/// A View that the kernel can read. It has one element, or one for each column.
template <class F, class ExecutionSpace, class Y>
concept KernelFactorView = InputView<F, ExecutionSpace, 0, 1> && HaveSameElementType<F, Y>;

template <class F, class ExecutionSpace, class Y>
concept ColumnFactor =
    ScalarFactor<F, Y> || HostFactorView<F, Y> || KernelFactorView<F, ExecutionSpace, Y>;

namespace detail {

/// The column `factors` as a row of `column_count` elements. If `is_lenient`, an empty one means
/// zero, and a long one is truncated; otherwise these throw.
Matrix broadcast_factors(const char* caller, const char* name, const Matrix& factors,
                         Index column_count, bool is_lenient);

template <class Y, class Number>
Scalar convert_factor(const Number& factor) {
  return scalar_of(static_cast<typename Y::non_const_value_type>(factor));
}

template <bool PrefersKernel = false, class Y, class F>
ColumnFactors make_column_factors([[maybe_unused]] const char* caller,
                                  [[maybe_unused]] const char* name, const F& factor,
                                  [[maybe_unused]] const Y& y, [[maybe_unused]] bool is_lenient) {
  if constexpr (ScalarFactor<F, Y>) {
    return {convert_factor<Y>(factor)};
  } else if constexpr (HostFactorView<F, Y> && !PrefersKernel) {
    if (factor.data() == nullptr) fail(caller, ": the View ", name, " is not allocated");
    return {convert_factor<Y>(factor())};
  } else {
    return {{}, broadcast_factors(caller, name, matrix_of(factor), matrix_of(y).cols, is_lenient)};
  }
}

/// Whether `type` is `element_type`, or the real type of that.
constexpr bool is_element_or_magnitude_type(Type type, Type element_type) {
  return type == element_type || (type == Type::f32 && element_type == Type::c32) ||
         (type == Type::f64 && element_type == Type::c64);
}

/// Throws unless `x` and `y` have the same extents.
void require_same_extents(const char* caller, const char* x_name, const Matrix& x,
                          const char* y_name, const Matrix& y);

}  // namespace detail
}  // namespace inlay
