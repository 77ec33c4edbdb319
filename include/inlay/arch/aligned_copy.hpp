#pragma once

// Copies between registers and 16-byte aligned scratch, in 16-byte accesses. nvcc loses the
// alignment of scratch, and would otherwise access each element by itself.

#include <cstring>
#include <type_traits>

#include "inlay/detail/macros.hpp"

namespace inlay::arch {

#if defined(__CUDA_ARCH__)
template <class Real>
using AlignedVector = std::conditional_t<sizeof(Real) == 8, double2, float4>;
#endif

/// `Real` is the type of the components of `T`.
template <int Count, class Real, class T>
INLAY_FUNCTION void load_aligned(T* registers, const T* scratch) {
#if defined(__CUDA_ARCH__)
  static_assert(Count * sizeof(T) % 16 == 0);
  INLAY_UNROLL
  for (int i = 0; i < Count; i += 16 / sizeof(T)) {
    const auto vector = *reinterpret_cast<const AlignedVector<Real>*>(scratch + i);
    memcpy(static_cast<void*>(registers + i), &vector, sizeof(vector));
  }
#else
  INLAY_UNROLL
  for (int i = 0; i < Count; ++i) registers[i] = scratch[i];
#endif
}

template <int Count, class Real, class T>
INLAY_FUNCTION void store_aligned(T* scratch, const T* registers) {
#if defined(__CUDA_ARCH__)
  static_assert(Count * sizeof(T) % 16 == 0);
  INLAY_UNROLL
  for (int i = 0; i < Count; i += 16 / sizeof(T)) {
    AlignedVector<Real> vector;
    memcpy(&vector, static_cast<const void*>(registers + i), sizeof(vector));
    *reinterpret_cast<AlignedVector<Real>*>(scratch + i) = vector;
  }
#else
  INLAY_UNROLL
  for (int i = 0; i < Count; ++i) scratch[i] = registers[i];
#endif
}

}  // namespace inlay::arch
