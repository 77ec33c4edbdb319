#pragma once

#include <cmath>

#include "inlay/detail/macros.hpp"

namespace inlay::arch {

/// 1 / x, where x and the result are normal numbers, or x is not finite. NVIDIA's division has a
/// branch for the other cases, across which the compiler moves no independent work.
template <class Real>
INLAY_FUNCTION Real get_normal_reciprocal(Real x) {
#if defined(__CUDA_ARCH__)
  Real estimate;
  if constexpr (sizeof(Real) == 8) {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  } else {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  }
  Real result = estimate;
  if constexpr (sizeof(Real) == 8) {
    const Real error = std::fma(-x, result, Real(1));
    result = std::fma(result, std::fma(error, error, error), result);
  }
  result = std::fma(result, std::fma(-x, result, Real(1)), result);
  return estimate == 0 ? estimate : result;
#else
  return 1 / x;
#endif
}

}  // namespace inlay::arch
