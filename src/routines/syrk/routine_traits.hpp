#pragma once

#include "inlay/syrk.hpp"
#include "runtime/routine_traits.hpp"

namespace inlay {

template <>
struct RoutineTraits<SyrkProblem> {
  static constexpr const char* family = "syrk";
  static constexpr const auto& types = blas_types;

  /// All but `full` and `tall_*` are GEMM components whose kernels honor Problem::part.
  static constexpr const char* component_names[] = {
      "full",           "direct",        "baseline",  "avx2",       "avx512", "fma",
      "dmma",           "bulk",          "multicast", "slices",     "mfma",   "wmma",
      "wmma_multicast", "tall_baseline", "tall_avx2", "tall_avx512"};

  /// These two add `full`, `tall_*` and gemm.<type>.gram.
  static void add_host_components(Registry& registry);

  template <class Launcher>
  static void add_gpu_components(Registry& registry);

  /// Adds syrk.<type>.<name> for each gemm.<type>.<name> of `component_names` that lacks it.
  static void add_adapters(Registry& registry);
};

}  // namespace inlay
