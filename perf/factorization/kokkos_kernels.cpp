// The factorizations through KokkosLapack, on column-major doubles. Kokkos Kernels has no kernels
// of its own for them, and `inlay::` is timed through inlay::run.

#include "kokkos_kernels.hpp"

#if !defined(PERF_WITHOUT_TPL) && __has_include(<KokkosLapack_getrf.hpp>)
#if PERF_IS_INLAY ? __has_include(<inlay/kokkoskernels/getrf.hpp>) \
                  : defined(KOKKOSKERNELS_ENABLE_TPL_CUSOLVER) ||  \
                        defined(KOKKOSKERNELS_ENABLE_TPL_ROCSOLVER) || \
                        (!INLAY_HAS_GPU && defined(KOKKOSKERNELS_ENABLE_TPL_LAPACK))

#include <KokkosLapack_gesv.hpp>
#include <KokkosLapack_getrf.hpp>
#include <KokkosLapack_potrf.hpp>

#include "inlay/factorization_problem.hpp"

namespace perf {
namespace {

bool is_column_major_double(const inlay::Matrix& x) {
  return x.type == Type::f64 && x.row_stride == 1;
}

BoundCall bind_potrf(const Case& /*c*/, const inlay::CholeskyProblem& problem) {
  if (!is_column_major_double(problem.a)) return {};
  const char* const uplo = problem.part == inlay::Part::lower ? "L" : "U";
  return [uplo, a = make_matrix_view<double, Left>(problem.a)] { KokkosLapack::potrf(uplo, a); };
}

BoundCall bind_lu(const Case& /*c*/, const inlay::LuProblem& problem) {
  if (!is_column_major_double(problem.a)) return {};
  const auto a = make_matrix_view<double, Left>(problem.a);
  const auto pivots = make_vector_view<int>(problem.pivots);
  if (problem.b.empty()) {
    return
        [=, info = make_vector_view<int>(problem.info)] { KokkosLapack::getrf(a, pivots, info); };
  }
  return [=, b = make_matrix_view<double, Left>(problem.b)] { KokkosLapack::gesv(a, b, pivots); };
}

const BindingRegistration potrf_registration(library_name, &bind_potrf);
const BindingRegistration lu_registration(library_name, &bind_lu);

}  // namespace
}  // namespace perf

#endif
#endif
