#pragma once

#include <cstddef>
#include <optional>

#include "inlay/component.hpp"
#include "routines/mixed_gemm/elements.hpp"

namespace inlay {

/// A mixed product as real GEMMs in the precision of C.
///
/// A complex matrix with contiguous rows, or one column, is a real one with twice the columns. Any
/// other input is converted in workspace, a block at a time. The sums go there too, unless the real
/// GEMM can scale them and store them in C.
struct BlockedMixedGemm {
  using Op = MixedProblem;
  using ConvertFunction = void (*)(const Context&, const Conversion&);
  static constexpr const char* requirement = "a workspace_cap that holds blocks of 4096 elements";

  ConvertFunction convert_input;  ///< From the type of B to that of C
  ConvertFunction store_sums;     ///< Both in the type of C
  std::size_t max_workspace_bytes;

  /// The tile of the plan is the block.
  std::optional<Plan> make_plan(const BasicCall<Op>& call) const;
  static Plan describe(const BasicCall<Op>& /*call*/, const Plan& plan) { return plan; }
  void run(const BasicCall<Op>& call, const Plan& plan) const;
};

}  // namespace inlay
