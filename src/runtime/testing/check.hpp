#pragma once

// How the sweeps and the self-test use an operation's TestTraits, on operands in host memory.

#include "inlay/error.hpp"
#include "runtime/testing/test_traits.hpp"

namespace inlay::test {

/// Turns the random values in the operands of `op` into valid inputs.
template <Operation Op>
void make_inputs_valid(Op op, RandomGenerator& random) {
  const auto operands = op.get_operands();
  for (std::size_t index = 0; index < operands.size(); ++index) {
    if (TestTraits<Op>::has_dominant_diagonal(op, index)) {
      store_dominant_diagonal(operands[index], random);
    }
  }
  TestTraits<Op>::prepare_inputs(op, random);
}

/// The largest error in one item of the outputs. `before` and `after` are the same simplified
/// problem, bound to the operands as they were before and after the call.
template <Operation Op>
ElementError find_max_output_error(Op before, Op after, Index item) {
  const auto inputs = before.get_operands(), outputs = after.get_operands();
  if constexpr (HasResidual<Op>) {
    if (uses_residual(before)) {
      return TestTraits<Op>::find_max_residual(
          before, Snapshot(inputs, item), Snapshot(outputs, item), get_positions(outputs.back()));
    }
  }
  const std::vector<Entries> entries = get_entries(inputs, item);
  ElementError maximum;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (!outputs[index].is_output()) continue;
    maximum.keep_max(
        find_max_error(before, entries, get_entries(*outputs[index].matrix, item), index));
  }
  return maximum;
}

/// Describes the first item whose error is above the operation's bound.
template <Operation Op>
std::optional<std::string> find_output_error(const TestCase<Op>& test, Op before, Op after,
                                             Backend backend) {
  using Traits = TestTraits<Op>;
  for (Index item = 0; item < after.get_operands().back().matrix->batch; ++item) {
    const ElementError error = find_max_output_error(before, after, item);
    if (error.ratio <= Traits::error_threshold) continue;
    const double bound =
        Traits::get_error_bound(test, get_entries(before.get_operands(), item), backend);
    if (const auto description = error.describe_if_above(bound, Traits::output_name)) {
      return detail::text(*description, ", in item ", item);
    }
  }
  return std::nullopt;
}

}  // namespace inlay::test
