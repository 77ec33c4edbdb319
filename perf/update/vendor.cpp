// axpy, swap, rot and the rank updates in the vendor library, which lacks the other updates.

#include "vendor.hpp"

#include "inlay/collective/number.hpp"
#include "inlay/detail/type_dispatch.hpp"
#include "inlay/rank_updates.hpp"
#include "inlay/rotations.hpp"
#include "inlay/update_problem.hpp"

namespace perf {
namespace {

/// The routines of one type. The symmetric ones of a complex type are the Hermitian ones.
template <class T>
struct UpdateRoutines;

#define PERF_UPDATE_ROUTINES(T, VendorType, lower, upper, rot_name, ger_name, syr_name) \
  template <>                                                                           \
  struct UpdateRoutines<T> {                                                            \
    using Vendor = VendorType;                                                          \
    static constexpr auto axpy = &PERF_VENDOR(lower, upper, axpy);                      \
    static constexpr auto swap = &PERF_VENDOR(lower, upper, swap);                      \
    static constexpr auto rot = &PERF_VENDOR(lower, upper, rot_name);                   \
    static constexpr auto ger = &PERF_VENDOR(lower, upper, ger_name);                   \
    static constexpr auto syr = &PERF_VENDOR(lower, upper, syr_name);                   \
    static constexpr auto syr2 = &PERF_VENDOR(lower, upper, syr_name##2);               \
  }

PERF_UPDATE_ROUTINES(float, float, s, S, rot, ger, syr);
PERF_UPDATE_ROUTINES(double, double, d, D, rot, ger, syr);
PERF_UPDATE_ROUTINES(Kokkos::complex<float>, Complex32, c, C, srot, geru, her);
PERF_UPDATE_ROUTINES(Kokkos::complex<double>, Complex64, z, Z, drot, geru, her);

/// CBLAS has a first argument only from level 2 on.
template <class Routine, class... Arguments>
void call_level_one(Routine routine, Arguments... arguments) {
#ifdef PERF_OPENBLAS
  routine(arguments...);
#else
  routine(get_handle(), arguments...);
#endif
}

auto to_vendor_triangle(inlay::Part part) {
#if defined(PERF_CUBLAS)
  return part == inlay::Part::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
#elif defined(PERF_ROCBLAS)
  return part == inlay::Part::lower ? rocblas_fill_lower : rocblas_fill_upper;
#else
  return part == inlay::Part::lower ? CblasLower : CblasUpper;
#endif
}

template <class T>
BoundCall bind_vendor_type(const inlay::UpdateProblem& problem) {
  using Vendor = typename UpdateRoutines<T>::Vendor;
  if (problem.routine != inlay::UpdateRoutine::axpby || !problem.beta.is(1) || problem.y.cols > 1) {
    return {};
  }
  return [alpha = T(problem.alpha.scalar.real), x = problem.x.as<const Vendor>(),
          y = problem.y.as<Vendor>()] {
    call_level_one(UpdateRoutines<T>::axpy, y.rows, to_vendor_factor<Vendor>(alpha), x.data,
                   x.row_stride, y.data, y.row_stride);
  };
}

template <class T>
BoundCall bind_vendor_type(const inlay::RotationProblem& problem) {
  using Routines = UpdateRoutines<T>;
  using Vendor = typename Routines::Vendor;
  using Real = inlay::kernels::RealOf<T>;
  if (problem.y.cols > 1) return {};
  const auto x = problem.x.as<Vendor>(), y = problem.y.as<Vendor>();
  if (problem.is_swap) {
    return
        [=] { call_level_one(Routines::swap, y.rows, x.data, x.row_stride, y.data, y.row_stride); };
  }
  return [x, y, c = Real(problem.c.scalar.real), s = Real(problem.s.scalar.real)] {
    call_level_one(Routines::rot, y.rows, x.data, x.row_stride, y.data, y.row_stride,
                   to_vendor_factor<Real>(c), to_vendor_factor<Real>(s));
  };
}

/// A row-major matrix is updated as its transpose, which a Hermitian update does not allow.
template <class T>
BoundCall bind_vendor_type(const inlay::RankUpdateProblem& problem) {
  using Routines = UpdateRoutines<T>;
  using Vendor = typename Routines::Vendor;
  using Real = inlay::kernels::RealOf<T>;
  const bool is_transposed = problem.a.row_major();
  if (inlay::kernels::is_complex<T> &&
      (problem.is_hermitian == problem.is_general() || (problem.is_hermitian && is_transposed))) {
    return {};
  }
  const auto a = (is_transposed ? problem.a.transposed() : problem.a).as<Vendor>();
  const auto uplo = to_vendor_triangle(is_transposed ? transpose(problem.part) : problem.part);
  auto x = problem.x.as<const Vendor>(), y = problem.y.transposed().as<const Vendor>();
  if (problem.y.empty()) {
    return [=, alpha = Real(problem.alpha.real)] {
      Routines::syr(get_handle(), uplo, a.rows, to_vendor_factor<Real>(alpha), x.data, x.row_stride,
                    a.data, a.col_stride);
    };
  }
  if (is_transposed) std::swap(x, y);
  return [=, alpha = T(problem.alpha.real), is_general = problem.is_general()] {
    if (is_general) {
      Routines::ger(get_handle(), a.rows, a.cols, to_vendor_factor<Vendor>(alpha), x.data,
                    x.row_stride, y.data, y.row_stride, a.data, a.col_stride);
    } else {
      Routines::syr2(get_handle(), uplo, a.rows, to_vendor_factor<Vendor>(alpha), x.data,
                     x.row_stride, y.data, y.row_stride, a.data, a.col_stride);
    }
  };
}

template <class Op>
BoundCall bind_vendor_update(const Case& c, const Op& problem) {
  return inlay::with_blas_type(c.type,
                               [&]<class T>(T /*zero*/) { return bind_vendor_type<T>(problem); });
}

const BindingRegistration update_registration("vendor", &bind_vendor_update<inlay::UpdateProblem>);
const BindingRegistration rotation_registration("vendor",
                                                &bind_vendor_update<inlay::RotationProblem>);
const BindingRegistration rank_update_registration("vendor",
                                                   &bind_vendor_update<inlay::RankUpdateProblem>);

}  // namespace
}  // namespace perf
