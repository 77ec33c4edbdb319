// QR in cuSOLVER, or in OpenBLAS's LAPACK. Their workspace is allocated outside the timed call.

#include "vendor.hpp"

#include "inlay/qr.hpp"

#if defined(PERF_CUBLAS)
#include <cusolverDn.h>
#elif defined(PERF_OPENBLAS)
#define PERF_DECLARE_QR(letter, kind, T)                                                           \
  void letter##geqrf_(const int*, const int*, T*, const int*, T*, T*, const int*, int*);           \
  void letter##kind##gqr_(const int*, const int*, const int*, T*, const int*, const T*, T*,        \
                          const int*, int*);                                                       \
  void letter##kind##mqr_(const char*, const char*, const int*, const int*, const int*, T*,        \
                          const int*, const T*, T*, const int*, T*, const int*, int*, std::size_t, \
                          std::size_t);
extern "C" {
PERF_DECLARE_QR(s, or, float)
PERF_DECLARE_QR(d, or, double)
PERF_DECLARE_QR(c, un, perf::Complex32)
PERF_DECLARE_QR(z, un, perf::Complex64)
}
#endif

#if defined(PERF_CUBLAS) || defined(PERF_OPENBLAS)
namespace perf {
namespace {

template <class T>
struct QrArguments {
  inlay::QrRoutine routine;
  char trans;
  int m, n, k;
  T *a, *tau, *v;
  int a_stride, v_stride;

  explicit QrArguments(const inlay::QrProblem& problem)
      : routine(problem.routine),
        trans(!problem.is_adjoint                 ? 'N'
              : inlay::is_complex(problem.a.type) ? 'C'
                                                  : 'T'),
        m(static_cast<int>(problem.a.rows)),
        n(static_cast<int>(problem.a.cols)),
        k(static_cast<int>(problem.tau.rows)),
        a(static_cast<T*>(problem.a.data)),
        tau(static_cast<T*>(problem.tau.data)),
        v(static_cast<T*>(problem.reflectors.data)),
        a_stride(static_cast<int>(problem.a.col_stride)),
        v_stride(static_cast<int>(problem.reflectors.col_stride)) {}
};

#if defined(PERF_CUBLAS)
cusolverDnHandle_t get_qr_handle() {
  static cusolverDnHandle_t handle = [] {
    cusolverDnHandle_t created = nullptr;
    cusolverDnCreate(&created);
    cusolverDnSetStream(created, Kokkos::Cuda().cuda_stream());
    return created;
  }();
  return handle;
}

template <class T, auto geqrf, auto gegqr, auto gemqr, auto query_geqrf, auto query_gegqr,
          auto query_gemqr>
BoundCall bind_vendor_qr(const inlay::QrProblem& problem) {
  const QrArguments<T> x(problem);
  const cusolverDnHandle_t handle = get_qr_handle();
  const cublasOperation_t trans = to_vendor_transpose(x.trans);
  int size = 0;
  const cusolverStatus_t status =
      x.routine == inlay::QrRoutine::geqrf ? query_geqrf(handle, x.m, x.n, x.a, x.a_stride, &size)
      : x.routine == inlay::QrRoutine::gegqr
          ? query_gegqr(handle, x.m, x.n, x.k, x.a, x.a_stride, x.tau, &size)
          : query_gemqr(handle, CUBLAS_SIDE_LEFT, trans, x.m, x.n, x.k, x.v, x.v_stride, x.tau, x.a,
                        x.a_stride, &size);
  if (status != CUSOLVER_STATUS_SUCCESS) return {};
  return
      [=, bytes = Kokkos::View<char*>("work", sizeof(T) * size), info = Kokkos::View<int>("info")] {
        T* const work = reinterpret_cast<T*>(bytes.data());
        if (x.routine == inlay::QrRoutine::geqrf) {
          geqrf(handle, x.m, x.n, x.a, x.a_stride, x.tau, work, size, info.data());
        } else if (x.routine == inlay::QrRoutine::gegqr) {
          gegqr(handle, x.m, x.n, x.k, x.a, x.a_stride, x.tau, work, size, info.data());
        } else {
          gemqr(handle, CUBLAS_SIDE_LEFT, trans, x.m, x.n, x.k, x.v, x.v_stride, x.tau, x.a,
                x.a_stride, work, size, info.data());
        }
      };
}

#define PERF_BIND_QR(T, lower, upper, kind)                                         \
  bind_vendor_qr<T, cusolverDn##upper##geqrf, cusolverDn##upper##kind##gqr,         \
                 cusolverDn##upper##kind##mqr, cusolverDn##upper##geqrf_bufferSize, \
                 cusolverDn##upper##kind##gqr_bufferSize, cusolverDn##upper##kind##mqr_bufferSize>
#else
template <class T, auto geqrf, auto gegqr, auto gemqr>
BoundCall bind_vendor_qr(const inlay::QrProblem& problem) {
  const QrArguments<T> x(problem);
  const auto call = [x](T* work, int size) {
    int info = 0;
    if (x.routine == inlay::QrRoutine::geqrf) {
      geqrf(&x.m, &x.n, x.a, &x.a_stride, x.tau, work, &size, &info);
    } else if (x.routine == inlay::QrRoutine::gegqr) {
      gegqr(&x.m, &x.n, &x.k, x.a, &x.a_stride, x.tau, work, &size, &info);
    } else {
      gemqr("L", &x.trans, &x.m, &x.n, &x.k, x.v, &x.v_stride, x.tau, x.a, &x.a_stride, work, &size,
            &info, 1, 1);
    }
  };
  T optimal_size{};
  call(&optimal_size, -1);
  const Kokkos::View<T*> work("work",
                              static_cast<std::size_t>(inlay::scalar_of(optimal_size).real));
  return [=] { call(work.data(), work.extent_int(0)); };
}

#define PERF_BIND_QR(T, lower, upper, kind) \
  bind_vendor_qr<T, lower##geqrf_, lower##kind##gqr_, lower##kind##mqr_>
#endif

BoundCall bind_qr_in_vendor(const Case& c, const inlay::QrProblem& problem) {
  if (problem.a.row_stride != 1 || problem.reflectors.row_major()) return {};
  if (c.type == Type::f32) return PERF_BIND_QR(float, s, S, or)(problem);
  if (c.type == Type::f64) return PERF_BIND_QR(double, d, D, or)(problem);
  if (c.type == Type::c32) return PERF_BIND_QR(Complex32, c, C, un)(problem);
  return PERF_BIND_QR(Complex64, z, Z, un)(problem);
}

const BindingRegistration qr_registration("vendor", &bind_qr_in_vendor);

}  // namespace
}  // namespace perf
#endif
