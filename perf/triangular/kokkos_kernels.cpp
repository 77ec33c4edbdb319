// trsm and trmm through Views. Kokkos Kernels gets only doubles in LayoutLeft, which is what it
// passes to a vendor library.

#include "kokkos_kernels.hpp"

#include "triangular/arguments.hpp"
// clang-format off
#include <KokkosBlas3_trmm.hpp>
#include <KokkosBlas3_trsm.hpp>
// clang-format on

namespace perf {
namespace {

template <class T, class Layout>
BoundCall bind_triangular(const TriangularArguments& x, bool is_solve) {
  return [x, is_solve, a = make_matrix_view<const T, Layout>(x.a),
          b = make_matrix_view<T, Layout>(x.b)] {
    if (is_solve) {
      PERF_BLAS::trsm(&x.side, &x.uplo, &x.trans, &x.diag, T(1), a, b);
    } else {
      PERF_BLAS::trmm(&x.side, &x.uplo, &x.trans, &x.diag, T(1), a, b);
    }
  };
}

BoundCall bind_triangular_views(const Case& c, const inlay::TriangularProblem& problem) {
  const TriangularArguments x(c, problem);
#if PERF_IS_INLAY
  return inlay::with_blas_type(c.type, [&]<class T>(T /*zero*/) {
    return bind_triangular<T, Stride>(x, problem.is_solve());
  });
#else
  if (c.type != Type::f64 || c.layouts[0] != 'L' || c.layouts[2] != 'L') return {};
  return bind_triangular<double, Left>(x, problem.is_solve());
#endif
}

const BindingRegistration triangular_registration(library_name, &bind_triangular_views);

}  // namespace
}  // namespace perf
