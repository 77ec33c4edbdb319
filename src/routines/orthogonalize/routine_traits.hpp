#pragma once

#include "inlay/orthogonalize.hpp"
#include "runtime/routine_traits.hpp"

namespace inlay {

template <>
struct RoutineTraits<OrthogonalizeProblem> {
  static constexpr const char* family = "orthogonalize";
  static constexpr auto& types = blas_types;
  static constexpr const char* component_names[] = {"baseline", "avx2", "avx512",
                                                    "fma",      "dmma", "mfma"};

  static void add_host_components(Registry& registry);

  template <class Launcher>
  static void add_gpu_components(Registry& registry);
};

}  // namespace inlay
