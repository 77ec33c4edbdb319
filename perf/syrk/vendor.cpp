// syrk and herk in the vendor library.

#include "vendor.hpp"

#include "inlay/syrk.hpp"

namespace perf {
namespace {

auto to_vendor_triangle(bool is_lower) {
#if defined(PERF_CUBLAS)
  return is_lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
#elif defined(PERF_ROCBLAS)
  return is_lower ? rocblas_fill_lower : rocblas_fill_upper;
#else
  return is_lower ? CblasLower : CblasUpper;
#endif
}

/// A row-major C is passed as its transpose, which for herk is the update by the conjugate of A.
template <class Vendor, class VendorFactor, class Factor, class Routine>
BoundCall bind_rank_k_update(Routine routine, const inlay::SyrkProblem& problem) {
  const inlay::Matrix &a = problem.a, &c = problem.c;
  const bool is_hermitian = problem.is_hermitian && inlay::is_complex(c.type);
  const bool conjugates = a.conjugate != (is_hermitian && c.row_major());
  if (conjugates != (is_hermitian && a.row_major())) return {};
  const char trans = !a.row_major() ? 'N' : is_hermitian ? 'C' : 'T';
  return [=, alpha = Factor(problem.alpha.real), beta = Factor(problem.beta.real)] {
    routine(get_handle(), to_vendor_triangle((problem.part == inlay::Part::lower) != c.row_major()),
            to_vendor_transpose(trans), c.rows, a.cols, to_vendor_factor<VendorFactor>(alpha),
            static_cast<const Vendor*>(a.data), a.row_major() ? a.row_stride : a.col_stride,
            to_vendor_factor<VendorFactor>(beta), static_cast<Vendor*>(c.data),
            c.row_major() ? c.row_stride : c.col_stride);
  };
}

BoundCall bind_vendor_syrk(const Case& c, const inlay::SyrkProblem& p) {
  using Kokkos::complex;
  if (c.type == Type::f32)
    return bind_rank_k_update<float, float, float>(PERF_VENDOR(s, S, syrk), p);
  if (c.type == Type::f64)
    return bind_rank_k_update<double, double, double>(PERF_VENDOR(d, D, syrk), p);
  if (c.type == Type::c32) {
    return p.is_hermitian ? bind_rank_k_update<Complex32, float, float>(PERF_VENDOR(c, C, herk), p)
                          : bind_rank_k_update<Complex32, Complex32, complex<float>>(
                                PERF_VENDOR(c, C, syrk), p);
  }
  return p.is_hermitian ? bind_rank_k_update<Complex64, double, double>(PERF_VENDOR(z, Z, herk), p)
                        : bind_rank_k_update<Complex64, Complex64, complex<double>>(
                              PERF_VENDOR(z, Z, syrk), p);
}

const BindingRegistration syrk_registration("vendor", &bind_vendor_syrk);

}  // namespace
}  // namespace perf
