#pragma once

#include <cmath>

#include "inlay/detail/macros.hpp"

namespace inlay::arch {

/// 1 / sqrt(x) within two ulps. On NVIDIA it has the latency of the square root alone.
template <class Real>
INLAY_FUNCTION Real get_reciprocal_sqrt(Real x) {
#if defined(__CUDA_ARCH__)
  return rsqrt(x);
#else
  return 1 / std::sqrt(x);
#endif
}

}  // namespace inlay::arch
