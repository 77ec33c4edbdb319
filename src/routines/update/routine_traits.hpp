#pragma once

#include <array>

#include "inlay/rank_updates.hpp"
#include "inlay/rotations.hpp"
#include "inlay/updates.hpp"
#include "runtime/routine_traits.hpp"

namespace inlay {

/// The components of an operation that `elementwise::make_loop` takes.
template <Operation Op>
struct ElementwiseRoutineTraits {
  static constexpr const auto& types = blas_types;
  static constexpr std::array component_names{"baseline", "avx2", "avx512", "elementwise"};

  static void add_host_components(Registry& registry);

  template <class Launcher>
  static void add_gpu_components(Registry& registry);
};

template <>
struct RoutineTraits<UpdateProblem> : ElementwiseRoutineTraits<UpdateProblem> {
  static constexpr const char* family = "update";
};

template <>
struct RoutineTraits<RotationProblem> : ElementwiseRoutineTraits<RotationProblem> {
  static constexpr const char* family = "rotation";
};

template <>
struct RoutineTraits<RankUpdateProblem> : ElementwiseRoutineTraits<RankUpdateProblem> {
  static constexpr const char* family = "rank_update";
};

}  // namespace inlay
