#pragma once

#include "inlay/qr.hpp"
#include "runtime/routine_traits.hpp"

namespace inlay {

template <>
struct RoutineTraits<QrProblem> {
  static constexpr const char* family = "qr";
  static constexpr const auto& types = blas_types;
  static constexpr const char* component_names[] = {"baseline", "avx2", "avx512", "blocked",
                                                    "unblocked"};

  static void add_host_components(Registry& registry);

  template <class Launcher>
  static void add_gpu_components(Registry& registry);
};

}  // namespace inlay
