// trsm and trmm in the vendor library.

#include "vendor.hpp"

#include "triangular/arguments.hpp"

namespace perf {
namespace {

#if defined(PERF_CUBLAS)
constexpr cublasSideMode_t sides[] = {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT};
constexpr cublasFillMode_t triangles[] = {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER};
constexpr cublasDiagType_t diagonals[] = {CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT};
#elif defined(PERF_ROCBLAS)
constexpr rocblas_side sides[] = {rocblas_side_left, rocblas_side_right};
constexpr rocblas_fill triangles[] = {rocblas_fill_lower, rocblas_fill_upper};
constexpr rocblas_diagonal diagonals[] = {rocblas_diagonal_non_unit, rocblas_diagonal_unit};
#else
constexpr CBLAS_SIDE sides[] = {CblasLeft, CblasRight};
constexpr CBLAS_UPLO triangles[] = {CblasLower, CblasUpper};
constexpr CBLAS_DIAG diagonals[] = {CblasNonUnit, CblasUnit};
#endif

/// A row-major call is the column-major one with the other side and triangle.
template <class Vendor, class T, class Trsm, class Trmm>
BoundCall bind_triangular(Trsm trsm, Trmm trmm, const Case& c,
                          const inlay::TriangularProblem& problem) {
  const TriangularArguments x(c, problem);
  const bool is_row_major = c.layouts[2] == 'R';
  const inlay::Matrix a = is_row_major ? x.a.transposed() : x.a,
                      b = is_row_major ? x.b.transposed() : x.b;
  return [=, alpha = T(1), is_solve = problem.is_solve()] {
    auto* const output = static_cast<Vendor*>(b.data);
    const auto call = [&](auto routine, auto... result) {
      routine(get_handle(), sides[(x.side == 'R') != is_row_major],
              triangles[(x.uplo == 'U') != is_row_major], to_vendor_transpose(x.trans),
              diagonals[x.diag == 'U'], b.rows, b.cols, to_vendor_factor<Vendor>(alpha),
              static_cast<const Vendor*>(a.data), a.col_stride, output, b.col_stride, result...);
    };
    if (is_solve) return call(trsm);
#ifdef PERF_OPENBLAS
    call(trmm);
#else
    call(trmm, output, b.col_stride);
#endif
  };
}

#define PERF_BIND_TRIANGULAR(Vendor, T, lower, upper)                                             \
  bind_triangular<Vendor, T>(PERF_VENDOR(lower, upper, trsm), PERF_VENDOR(lower, upper, trmm), c, \
                             problem)

BoundCall bind_triangular_vendor(const Case& c, const inlay::TriangularProblem& problem) {
  if (c.layouts[0] != c.layouts[2]) return {};
  if (c.type == Type::f32) return PERF_BIND_TRIANGULAR(float, float, s, S);
  if (c.type == Type::f64) return PERF_BIND_TRIANGULAR(double, double, d, D);
  if (c.type == Type::c32) return PERF_BIND_TRIANGULAR(Complex32, Kokkos::complex<float>, c, C);
  return PERF_BIND_TRIANGULAR(Complex64, Kokkos::complex<double>, z, Z);
}

const BindingRegistration triangular_vendor_registration("vendor", &bind_triangular_vendor);

}  // namespace
}  // namespace perf
