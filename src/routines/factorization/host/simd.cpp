#include "arch/simd_target.hpp"
#include "routines/factorization/host/cholesky_kernel.hpp"
#include "routines/factorization/host/lu_kernel.hpp"

namespace inlay::factorization {
namespace {

template <class Element>
constexpr HostKernels make_kernels() {
  return {&CholeskyKernel<Element>::get_scratch_bytes, &CholeskyKernel<Element>::factor,
          &LuKernel<Element>::get_scratch_bytes, &LuKernel<Element>::factor,
          &RowSwapKernel<Element>::swap_rows};
}

}  // namespace

template <class Isa>
const HostKernels& get_host_kernels(int type_index) {
  using triangular::Elements;
  static constexpr HostKernels kernels[] = {
      make_kernels<Elements<Isa, float, 1>>(), make_kernels<Elements<Isa, double, 1>>(),
      make_kernels<Elements<Isa, float, 2>>(), make_kernels<Elements<Isa, double, 2>>()};
  return kernels[type_index];
}

template const HostKernels& get_host_kernels<arch::SimdTarget>(int type_index);

}  // namespace inlay::factorization
