// QR through Views. Kokkos Kernels has no kernels of its own for it, and with a vendor library it
// makes the calls of vendor.cpp.

#include "kokkos_kernels.hpp"

#if PERF_IS_INLAY
#if __has_include(<KokkosLapack_gemqr.hpp>)
#include <KokkosLapack_gegqr.hpp>
#include <KokkosLapack_gemqr.hpp>
#include <KokkosLapack_geqrf.hpp>
#endif

namespace perf {
namespace {

/// KokkosLapack's calls differ from those of Inlay only in setting `info`.
template <class T>
BoundCall bind_qr(const inlay::QrProblem& problem) {
  const auto a = make_matrix_view<T, Stride>(problem.a);
  const auto reflectors = make_matrix_view<const T, Stride>(problem.reflectors);
  const auto tau = make_vector_view<T>(problem.tau);
  const char* const trans = problem.is_adjoint ? "C" : "N";
  const inlay::QrRoutine routine = problem.routine;
  if constexpr (std::string_view(library_name) == "inlay") {
    return [=] {
      if (routine == inlay::QrRoutine::geqrf) return inlay::geqrf(a, tau);
      if (routine == inlay::QrRoutine::gegqr) return inlay::gegqr(tau.extent_int(0), a, tau);
      inlay::gemqr("L", trans, reflectors, tau, a);
    };
  } else {
#if __has_include(<KokkosLapack_gemqr.hpp>)
    return [=, info = Kokkos::View<int*>("info", 1)] {
      if (routine == inlay::QrRoutine::geqrf) return KokkosLapack::geqrf(a, tau, info);
      if (routine == inlay::QrRoutine::gegqr)
        return KokkosLapack::gegqr(tau.extent_int(0), a, tau, info);
      KokkosLapack::gemqr("L", trans, reflectors, tau, a, info);
    };
#else
    return {};
#endif
  }
}

BoundCall bind_qr_views(const Case& c, const inlay::QrProblem& problem) {
  return inlay::with_blas_type(c.type, [&](auto zero) { return bind_qr<decltype(zero)>(problem); });
}

const BindingRegistration registration(library_name, &bind_qr_views);

}  // namespace
}  // namespace perf
#endif
