#pragma once

// The instruction set for which a routine's host/simd.cpp is being compiled.

#if defined(INLAY_SIMD_AVX512)
#include "arch/simd_avx512.hpp"
#elif defined(INLAY_SIMD_AVX2)
#include "arch/simd_avx2.hpp"
#else
#include "arch/simd_baseline.hpp"
#endif

namespace inlay::arch {

#if defined(INLAY_SIMD_AVX512)
using SimdTarget = Avx512;
#elif defined(INLAY_SIMD_AVX2)
using SimdTarget = Avx2;
#else
using SimdTarget = Baseline;
#endif

}  // namespace inlay::arch
