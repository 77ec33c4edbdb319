#pragma once

// From Kokkos's types to the library's.

#include <complex>
#include <type_traits>

#include "inlay/detail/kokkos.hpp"
#include "inlay/error.hpp"
#include "inlay/half.hpp"
#include "inlay/matrix.hpp"

namespace inlay {
namespace detail {

template <class T>
struct TypeOf {};
template <>
struct TypeOf<float> : std::integral_constant<Type, Type::f32> {};
template <>
struct TypeOf<double> : std::integral_constant<Type, Type::f64> {};
template <>
struct TypeOf<Kokkos::complex<float>> : std::integral_constant<Type, Type::c32> {};
template <>
struct TypeOf<Kokkos::complex<double>> : std::integral_constant<Type, Type::c64> {};
/// std::complex has the layout of Kokkos::complex, but only the alignment of its real type.
template <>
struct TypeOf<std::complex<float>> : TypeOf<Kokkos::complex<float>> {};
template <>
struct TypeOf<std::complex<double>> : TypeOf<Kokkos::complex<double>> {};
template <>
struct TypeOf<Half> : std::integral_constant<Type, Type::f16> {};
template <>
struct TypeOf<BFloat16> : std::integral_constant<Type, Type::bf16> {};
#if defined(KOKKOS_HALF_T_IS_FLOAT) && !KOKKOS_HALF_T_IS_FLOAT
template <>
struct TypeOf<Kokkos::Experimental::half_t> : TypeOf<Half> {};
#endif
#if defined(KOKKOS_BHALF_T_IS_FLOAT) && !KOKKOS_BHALF_T_IS_FLOAT
template <>
struct TypeOf<Kokkos::Experimental::bhalf_t> : TypeOf<BFloat16> {};
#endif

template <class T>
concept is_served_type = requires { TypeOf<T>::value; };

template <class T>
struct Magnitude {
  using type = T;
};
template <class Real>
struct Magnitude<Kokkos::complex<Real>> : Magnitude<Real> {};
template <class Real>
struct Magnitude<std::complex<Real>> : Magnitude<Real> {};

/// The real type of the elements of `View`.
template <class View>
using MagnitudeOf = typename Magnitude<typename View::non_const_value_type>::type;

template <class Layout>
inline constexpr bool is_strided_layout =
    std::is_same_v<Layout, Kokkos::LayoutLeft> || std::is_same_v<Layout, Kokkos::LayoutRight> ||
    std::is_same_v<Layout, Kokkos::LayoutStride>;

/// Takes any real number, also of a type whose conversions are explicit.
struct AnyFloat {
  float value;

  template <class Real>
  AnyFloat(const Real& real) : value(static_cast<float>(real)) {}
  explicit operator double() const { return value; }
};

template <class T>
struct FactorOf : std::conditional<sizeof(T) == 2, AnyFloat, T> {};
template <>
struct FactorOf<float> {
  using type = AnyFloat;
};

/// The type of alpha and beta for the output View `C`. Those of 16-bit types are floats.
template <class C>
using Factor = typename FactorOf<typename C::non_const_value_type>::type;

}  // namespace detail

/// Cuda, HIP, Serial or the default host space.
template <class ExecutionSpace>
concept ServedSpace = detail::is_supported_space<ExecutionSpace>;

/// A View in LayoutLeft, LayoutRight or LayoutStride.
template <class View>
concept StridedView =
    Kokkos::is_view<View>::value && detail::is_strided_layout<typename View::array_layout>;

template <class View, class ExecutionSpace>
concept AccessibleFrom =
    bool(Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible);

template <class View>
concept HasServedElements = detail::is_served_type<typename View::non_const_value_type>;

/// float, double, or their Kokkos::complex or std::complex.
template <class View>
concept HasBlasElements = HasServedElements<View> && sizeof(typename View::value_type) > 2;

template <class View>
concept HasMutableElements = !std::is_const_v<typename View::value_type>;

template <class View, int Min, int Max = Min>
concept HasRank = (detail::rank_of<View> >= Min && detail::rank_of<View> <= Max);

/// Types of one format, such as std::complex and Kokkos::complex, count as the same.
template <class X, class Y>
concept HaveSameElementType =
    std::is_same_v<typename X::non_const_value_type, typename Y::non_const_value_type> ||
    (detail::TypeOf<typename X::non_const_value_type>::value ==
     detail::TypeOf<typename Y::non_const_value_type>::value);

/// A View that kernels on `ExecutionSpace` can take as a pointer and strides.
template <class View, class ExecutionSpace, int MinRank, int MaxRank = MinRank>
concept InputView =
    ServedSpace<ExecutionSpace> && StridedView<View> && HasRank<View, MinRank, MaxRank> &&
    HasServedElements<View> && AccessibleFrom<View, ExecutionSpace>;

template <class View, class ExecutionSpace, int MinRank, int MaxRank = MinRank>
concept OutputView = InputView<View, ExecutionSpace, MinRank, MaxRank> && HasMutableElements<View>;

template <class T>
inline constexpr Type type_of = detail::TypeOf<std::remove_const_t<T>>::value;

template <ServedSpace ExecutionSpace>
Space space_of(const ExecutionSpace& instance) {
  return {detail::backend_of<ExecutionSpace>, std::is_same_v<ExecutionSpace, detail::Serial>,
          &instance};
}

template <class ExecutionSpace>
bool holds(const Space& space) {
  return space.backend == detail::backend_of<ExecutionSpace> &&
         space.serial == std::is_same_v<ExecutionSpace, detail::Serial>;
}

/// The instance behind `space`, which must be an `ExecutionSpace`.
template <class ExecutionSpace>
const ExecutionSpace& instance_of(const Space& space) {
  if (!holds<ExecutionSpace>(space)) {
    detail::fail("inlay::instance_of: the call is not on ", ExecutionSpace::name());
  }
  return *static_cast<const ExecutionSpace*>(space.instance);
}

/// A View of rank 2 as a matrix, of rank 1 as a column, and of rank 0 as one element.
template <class View>
Matrix matrix_of(const View& view) {
  using Value = typename View::non_const_value_type;
  Matrix matrix{const_cast<Value*>(view.data()), 1, 1, 1, 1, false, type_of<Value>};
  if constexpr (detail::rank_of<View> >= 1) {
    matrix.rows = static_cast<Index>(view.extent(0));
    matrix.row_stride = static_cast<Index>(view.stride(0));
  }
  if constexpr (detail::rank_of<View> >= 2) {
    matrix.cols = static_cast<Index>(view.extent(1));
    matrix.col_stride = static_cast<Index>(view.stride(1));
  }
  return matrix;
}

namespace detail {

/// Host kernels run on the calling thread, so earlier kernels on the instance must have ended. Of
/// Kokkos's host back ends only HPX runs them asynchronously.
inline void wait_for_host_kernels([[maybe_unused]] const Space& space) {
#ifdef KOKKOS_ENABLE_HPX
  using Hpx = Kokkos::Experimental::HPX;
  if (holds<Hpx>(space)) fence(instance_of<Hpx>(space), "inlay: ordering after earlier kernels");
#endif
}

}  // namespace detail

template <class Real>
Scalar scalar_of(const Kokkos::complex<Real>& value) {
  return {value.real(), value.imag()};
}

template <class Real>
Scalar scalar_of(const std::complex<Real>& value) {
  return {value.real(), value.imag()};
}

template <class Real>
Scalar scalar_of(const Real& value) {
  return {static_cast<double>(value), 0};
}

}  // namespace inlay
