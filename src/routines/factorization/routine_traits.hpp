#pragma once

#include "inlay/factorization_problem.hpp"
#include "runtime/routine_traits.hpp"

namespace inlay {

template <>
struct RoutineTraits<CholeskyProblem> {
  static constexpr const char* family = "cholesky";
  static constexpr const auto& types = blas_types;
  static constexpr const char* component_names[] = {"baseline", "avx2", "avx512",
                                                    "dataflow", "dmma", "mfma"};

  static void add_host_components(Registry& registry);

  template <class Launcher>
  static void add_gpu_components(Registry& registry);
};

template <>
struct RoutineTraits<LuProblem> {
  static constexpr const char* family = "lu";
  static constexpr const auto& types = blas_types;
  static constexpr const char* component_names[] = {"baseline", "avx2", "avx512", "dataflow",
                                                    "cluster"};

  static void add_host_components(Registry& registry);

  template <class Launcher>
  static void add_gpu_components(Registry& registry);
};

template <>
struct RoutineTraits<FactoredSolveProblem> {
  static constexpr const char* family = "factored_solve";
  static constexpr const auto& types = blas_types;
  static constexpr const char* component_names[] = {"baseline", "avx2", "avx512", "gpu"};

  static void add_host_components(Registry& registry);

  template <class Launcher>
  static void add_gpu_components(Registry& registry);
};

}  // namespace inlay
