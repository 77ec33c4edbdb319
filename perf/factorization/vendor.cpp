// The factorizations in cuSOLVER, or in OpenBLAS's LAPACK. Both take only column-major matrices.

#include "vendor.hpp"

#include "inlay/factorization_problem.hpp"

#if defined(PERF_CUBLAS)
#include <cusolverDn.h>
#elif defined(PERF_OPENBLAS)
#define PERF_DECLARE_LAPACK(prefix)                                                              \
  void prefix##potrf_(const char*, const int*, void*, const int*, int*, std::size_t);            \
  void prefix##potrs_(const char*, const int*, const int*, void*, const int*, void*, const int*, \
                      int*, std::size_t);                                                        \
  void prefix##getrf_(const int*, const int*, void*, const int*, int*, int*);                    \
  void prefix##getrs_(const char*, const int*, const int*, void*, const int*, int*, void*,       \
                      const int*, int*, std::size_t);
extern "C" {
PERF_DECLARE_LAPACK(s)
PERF_DECLARE_LAPACK(d)
PERF_DECLARE_LAPACK(c)
PERF_DECLARE_LAPACK(z)
}
#endif

#if defined(PERF_CUBLAS) || defined(PERF_OPENBLAS)
namespace perf {
namespace {

/// One call, or two for gesv.
struct LapackCall {
  inlay::Part part;
  inlay::Matrix a, b, pivots, info;
  bool factors;
};

#if defined(PERF_CUBLAS)
cusolverDnHandle_t get_solver_handle() {
  static cusolverDnHandle_t handle = [] {
    cusolverDnHandle_t created = nullptr;
    cusolverDnCreate(&created);
    cusolverDnSetStream(created, Kokkos::Cuda().cuda_stream());
    return created;
  }();
  return handle;
}

/// The workspace is allocated outside the timed call.
template <class T>
BoundCall bind_lapack(const LapackCall& x, auto potrf, auto potrs, auto getrf, auto getrs,
                      auto get_potrf_size, auto get_getrf_size) {
  const int m = x.a.rows, n = x.a.cols, lda = x.a.col_stride, ldb = x.b.col_stride;
  const auto uplo = x.part == inlay::Part::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
  const bool is_lu = x.part == inlay::Part::full;
  T *const a = static_cast<T*>(x.a.data), *const b = static_cast<T*>(x.b.data);
  const cusolverDnHandle_t handle = get_solver_handle();
  int size = 0;
  if (x.factors && is_lu) get_getrf_size(handle, m, n, a, lda, &size);
  if (x.factors && !is_lu) get_potrf_size(handle, uplo, n, a, lda, &size);
  const Kokkos::View<int*> memory("cuSOLVER's workspace", size * (sizeof(T) / sizeof(int)) + 1);
  return [=] {
    T* const work = reinterpret_cast<T*>(memory.data());
    int* const pivots = static_cast<int*>(x.pivots.data);
    int* const info =
        x.info.empty() ? memory.data() + memory.size() - 1 : static_cast<int*>(x.info.data);
    if (x.factors && is_lu) getrf(handle, m, n, a, lda, work, pivots, info);
    if (x.factors && !is_lu) potrf(handle, uplo, n, a, lda, work, size, info);
    if (x.b.empty()) return;
    is_lu ? getrs(handle, CUBLAS_OP_N, n, x.b.cols, a, lda, pivots, b, ldb, info)
          : potrs(handle, uplo, n, x.b.cols, a, lda, b, ldb, info);
  };
}

#define PERF_BIND_LAPACK(T, lower, upper)                                                         \
  bind_lapack<T>(x, cusolverDn##upper##potrf, cusolverDn##upper##potrs, cusolverDn##upper##getrf, \
                 cusolverDn##upper##getrs, cusolverDn##upper##potrf_bufferSize,                   \
                 cusolverDn##upper##getrf_bufferSize)
#else
BoundCall bind_lapack(const LapackCall& x, auto potrf, auto potrs, auto getrf, auto getrs) {
  const int m = x.a.rows, n = x.a.cols, count = x.b.cols;
  const int lda = x.a.col_stride, ldb = x.b.col_stride;
  const char* const uplo = x.part == inlay::Part::lower ? "L" : "U";
  const bool is_lu = x.part == inlay::Part::full;
  return [=] {
    int unused_info = 0;
    int* const pivots = static_cast<int*>(x.pivots.data);
    int* const info = x.info.empty() ? &unused_info : static_cast<int*>(x.info.data);
    if (x.factors && is_lu) getrf(&m, &n, x.a.data, &lda, pivots, info);
    if (x.factors && !is_lu) potrf(uplo, &n, x.a.data, &lda, info, 1);
    if (x.b.empty()) return;
    is_lu ? getrs("N", &n, &count, x.a.data, &lda, pivots, x.b.data, &ldb, info, 1)
          : potrs(uplo, &n, &count, x.a.data, &lda, x.b.data, &ldb, info, 1);
  };
}

#define PERF_BIND_LAPACK(T, lower, upper) \
  bind_lapack(x, lower##potrf_, lower##potrs_, lower##getrf_, lower##getrs_)
#endif

BoundCall bind_lapack_call(const LapackCall& x) {
  if (x.a.row_stride != 1 || (!x.b.empty() && x.b.row_stride != 1)) return {};
  if (x.a.type == Type::f32) return PERF_BIND_LAPACK(float, s, S);
  if (x.a.type == Type::f64) return PERF_BIND_LAPACK(double, d, D);
  if (x.a.type == Type::c32) return PERF_BIND_LAPACK(Complex32, c, C);
  return PERF_BIND_LAPACK(Complex64, z, Z);
}

BoundCall bind_vendor_cholesky(const Case& /*c*/, const inlay::CholeskyProblem& problem) {
  return bind_lapack_call({problem.part, problem.a, {}, {}, problem.info, true});
}

BoundCall bind_vendor_lu(const Case& /*c*/, const inlay::LuProblem& problem) {
  return bind_lapack_call(
      {inlay::Part::full, problem.a, problem.b, problem.pivots, problem.info, true});
}

BoundCall bind_vendor_solve(const Case& /*c*/, const inlay::FactoredSolveProblem& problem) {
  return bind_lapack_call(
      {problem.part, problem.a, problem.b, problem.pivots, problem.info, false});
}

const BindingRegistration vendor_cholesky("vendor", &bind_vendor_cholesky);
const BindingRegistration vendor_lu("vendor", &bind_vendor_lu);
const BindingRegistration vendor_factored_solve("vendor", &bind_vendor_solve);

}  // namespace
}  // namespace perf
#endif
