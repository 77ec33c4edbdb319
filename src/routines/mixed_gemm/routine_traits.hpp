#pragma once

#include "inlay/mixed_problem.hpp"
#include "runtime/routine_traits.hpp"

namespace inlay {

template <>
struct RoutineTraits<MixedProblem> {
  static constexpr const char* family = "mixed_gemm";
  static constexpr Type types[] = {Type::f64, Type::c32, Type::c64};
  static constexpr const char* component_names[] = {
      "direct",        "blocked",    "baseline",    "avx2",       "avx512",
      "gemv_baseline", "gemv_avx2",  "gemv_avx512", "gpu_direct", "gpu_blocked",
      "gemv_short",    "gemv_small", "gemv_large",  "dmma",       "deep_dmma"};

  /// The host's plugin adds GEMM's SIMD components, with `add_widening_gemm`.
  static void add_host_components(Registry& registry);

  template <class Launcher>
  static void add_gpu_components(Registry& registry);

  /// Adds to mixed_gemm.f64 those GPU components of gemm.f32 that sum in double.
  static void add_adapters(Registry& registry);
};

inline Problem to_mixed_product(const MixedProblem& problem) {
  return {problem.caller, problem.a, problem.b, problem.c, problem.alpha, problem.beta};
}

}  // namespace inlay
