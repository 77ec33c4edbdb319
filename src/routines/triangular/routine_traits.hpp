#pragma once

#include "inlay/triangular.hpp"
#include "runtime/routine_traits.hpp"

namespace inlay {

template <>
struct RoutineTraits<TriangularProblem> {
  static constexpr const char* family = "triangular";
  static constexpr const auto& types = blas_types;
  static constexpr const char* component_names[] = {"baseline", "avx2",     "avx512",
                                                    "tall",     "dataflow", "blocked"};

  static void add_host_components(Registry& registry);

  template <class Launcher>
  static void add_gpu_components(Registry& registry);
};

template <>
struct RoutineTraits<TrtriProblem> {
  static constexpr const char* family = "trtri";
  static constexpr const auto& types = blas_types;
  static constexpr const char* component_names[] = {"host", "recursive"};

  static void add_host_components(Registry& registry);

  template <class Launcher>
  static void add_gpu_components(Registry& registry);
};

}  // namespace inlay
