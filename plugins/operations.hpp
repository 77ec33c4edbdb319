#pragma once

// The list of operations. The registry takes each through its RoutineTraits, if it has them, and
// the sweeps and the benchmark through its TestTraits, which operation_test_traits.hpp includes.

#include "inlay/problem.hpp"
#include "inlay/reduction_problem.hpp"
#include "routines/factorization/routine_traits.hpp"
#include "routines/mixed_gemm/routine_traits.hpp"
#include "routines/orthogonalize/routine_traits.hpp"
#include "routines/qr/routine_traits.hpp"
#include "routines/syrk/routine_traits.hpp"
#include "routines/triangular/routine_traits.hpp"
#include "routines/update/routine_traits.hpp"

namespace inlay {

template <class... Types>
struct TypeList {};

using Operations =
    TypeList<Problem, ReductionProblem, UpdateProblem, RotationProblem, RankUpdateProblem,
             SyrkProblem, MixedProblem, TriangularProblem, TrtriProblem, OrthogonalizeProblem,
             CholeskyProblem, LuProblem, FactoredSolveProblem, QrProblem>;

/// Calls `function` with a default-constructed value of each operation.
template <class Function>
void for_each_operation(const Function& function) {
  [&]<class... Ops>(TypeList<Ops...>) { (function(Ops()), ...); }(Operations());
}

}  // namespace inlay
