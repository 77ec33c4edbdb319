#pragma once

#include <optional>

#include "inlay/component.hpp"
#include "inlay/mixed_problem.hpp"
#include "routines/mixed_gemm/host/kernels.hpp"

namespace inlay::host {

/// gemv of floats into doubles. A task is a block of rows and a split-K part, which both depend
/// only on the extents and the layout.
struct WideningGemvKernel {
  using Op = MixedProblem;
  static constexpr const char* requirement =
      "m = 1 or n = 1, a matrix with a contiguous axis, and a workspace_cap for the sums";

  WideningKernels kernels;

  static std::optional<Plan> make_plan(const BasicCall<Op>& call);
  static Plan describe(const BasicCall<Op>& /*call*/, const Plan& plan) { return plan; }
  void run(const BasicCall<Op>& call, const Plan& plan) const;
};

}  // namespace inlay::host
