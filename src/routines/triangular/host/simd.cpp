#include "arch/simd_target.hpp"
#include "routines/triangular/host/column_kernel.hpp"
#include "routines/triangular/host/panel_kernel.hpp"

namespace inlay::triangular {
namespace {

template <class Element>
constexpr HostKernels make_kernels() {
  using Panels = PanelKernel<Element>;
  return {Element::lanes, Panels::panel_columns, Panels::rows, &Panels::run,
          &ColumnKernel<Element>::run};
}

}  // namespace

template <class Isa>
const HostKernels& get_host_kernels(int type_index) {
  static constexpr HostKernels kernels[] = {
      make_kernels<Elements<Isa, float, 1>>(), make_kernels<Elements<Isa, double, 1>>(),
      make_kernels<Elements<Isa, float, 2>>(), make_kernels<Elements<Isa, double, 2>>()};
  return kernels[type_index];
}

template const HostKernels& get_host_kernels<arch::SimdTarget>(int type_index);

}  // namespace inlay::triangular
