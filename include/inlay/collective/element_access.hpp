#pragma once

// A caller's complex elements in host memory may have only the alignment of their real type.

#include "inlay/collective/number.hpp"

namespace inlay::kernels {

/// Element (i, j), conjugated if `x` is.
template <class T>
INLAY_FUNCTION T load(const Strided<T>& x, Index i, Index j) {
  const Index offset = i * x.row_stride + j * x.col_stride;
  if constexpr (is_complex<T> && !INLAY_DEVICE_PASS) {
    const auto* components = reinterpret_cast<const RealOf<T>*>(x.data) + 2 * offset;
    return conjugate_if(x.conjugate, T(components[0], components[1]));
  } else {
    return conjugate_if(x.conjugate, x.data[offset]);
  }
}

template <class T>
INLAY_FUNCTION void store(const Strided<T>& x, Index i, Index j, const T& value) {
  const Index offset = i * x.row_stride + j * x.col_stride;
  if constexpr (is_complex<T> && !INLAY_DEVICE_PASS) {
    auto* components = reinterpret_cast<RealOf<T>*>(x.data) + 2 * offset;
    components[0] = value.real();
    components[1] = value.imag();
  } else {
    x.data[offset] = value;
  }
}

}  // namespace inlay::kernels
