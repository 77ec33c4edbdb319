#pragma once

// Tile signals: use a GEMM's result while the rest of it is still being computed.

#include "inlay/gemm.hpp"
#include "inlay/signal_rounds.hpp"

namespace inlay {

/// The tiles and signals that `problem` would have on `space`.
SignalPlan plan_signals(const Space& space, const Problem& problem, SignalMap map = {});

template <ServedSpace ExecutionSpace>
SignalPlan plan_signals(const ExecutionSpace& space, const Problem& problem, SignalMap map = {}) {
  return plan_signals(space_of(space), problem, map);
}

/// Runs a GEMM as a round of `signals`. It overwrites C whoever may still be reading the last
/// round: see `wait_for_work`.
SignalView run(const Space& space, Problem problem, Signals& signals);

template <class ExecutionSpace, class A, class B, class C>
  requires GemmArguments<ExecutionSpace, A, B, C> && HaveProductTypes<A, B, C>
SignalView gemm(const ExecutionSpace& space, const char* trans_a, const char* trans_b,
                const detail::Factor<C>& alpha, const A& a, const B& b,
                const detail::Factor<C>& beta, const C& c, Signals& signals) {
  return run(space_of(space), gemm_problem(trans_a, trans_b, alpha, a, b, beta, c), signals);
}

}  // namespace inlay
