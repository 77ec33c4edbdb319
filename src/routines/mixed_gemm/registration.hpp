#pragma once

#include <string>

#include "inlay/component_registry.hpp"
#include "inlay/views.hpp"
#include "routines/mixed_gemm/blocked.hpp"

namespace inlay {

/// Adds <prefix>blocked, and <prefix>direct, which needs no workspace, for each type. A `Backend`
/// has:
///
///   name_prefix, get_need()
///   max_workspace_bytes             of the blocks
///   min_blocked_work                m n k, below which a short k is faster in `run_direct`
///   convert<From, To>(context, conversion)
///   run_direct<C>(call)
template <class Backend>
void add_mixed_components(Registry& registry) {
  const Need is_large = need::that<MixedProblem>("k > 32, or enough work", [](const auto& call) {
    const MixedProblem& problem = call.problem;
    return problem.k() > 32 || problem.m() * problem.n() * problem.k() >= Backend::min_blocked_work;
  });
  const Need has_terms =
      need::that<MixedProblem>("k >= 1", [](const auto& call) { return call.problem.k() >= 1; });
  const auto add = [&]<class C>(C /*zero*/) {
    using B = typename kernels::MixedInputs<C>::B;
    const std::string prefix = detail::text("mixed_gemm.", type_of<C>, '.', Backend::name_prefix);
    registry.add(PlannedComponent<BlockedMixedGemm>{
        {prefix + "blocked", 5, {Backend::get_need(), has_terms}, {is_large}},
        {&Backend::template convert<B, C>, &Backend::template convert<C, C>,
         Backend::max_workspace_bytes}});
    registry.add<MixedProblem>(
        {prefix + "direct", 0, {Backend::get_need()}, &Backend::template run_direct<C>});
  };
  add(double());
  add(Kokkos::complex<float>());
  add(Kokkos::complex<double>());
}

}  // namespace inlay
