#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/self_test.hpp"
#include "runtime/testing/check.hpp"

namespace inlay {

/// One problem of a self-test, with its operation's TestTraits.
struct SelfTestCase {
  AnyCall& call;
  std::span<const Operand> operands;  ///< Of `call`

  /// An exact test compares bits with the reference, on small integers.
  bool is_exact;
  std::function<test::Value(std::size_t, Index, Index, test::Value)> get_value;
  std::function<test::Expected(test::OperandSlices)> compute_reference;
  double tolerance;

  /// Any other has random values, and checks two images of the operands as a sweep does.
  std::function<void(test::RandomGenerator&)> make_inputs_valid;
  std::function<std::optional<std::string>(char* before, char* after)> find_error;
};

/// Whether the output is periodic where the inputs are, as an exact test requires.
bool has_periodic_output(std::span<const Operand> operands);

/// Lays the operands out consecutively from `memory`, if that is not null. Returns the byte count.
std::size_t bind_consecutively(std::span<const Operand> operands, char* memory);

/// Returns the error, if `component` matches the problem and fails on it.
std::optional<std::string> run_self_test_case(const Registry& registry,
                                              const AnyComponent& component,
                                              const SelfTestCase& test_case);

/// The SelfTest of `Op`.
template <Operation Op>
std::optional<std::string> run_self_test(const Registry& registry, const AnyComponent& component,
                                         const AnyCall& call, const Context& context) {
  using Traits = TestTraits<Op>;
  for (const Op& op : Traits::get_self_test_problems(call_cast<Op>(call))) {
    BasicCall<Op> trial(context, op.simplified());
    trial.problem.caller = call.get_caller();
    const auto operands = trial.problem.get_operands();
    const SelfTestCase test_case{
        trial,
        operands,
        !test::uses_residual(op) && has_periodic_output(operands),
        [&](auto... arguments) { return Traits::get_self_test_value(op, arguments...); },
        [&](test::OperandSlices slices) {
          return test::compute_expected(trial.problem, slices, operands.size() - 1);
        },
        Traits::get_self_test_tolerance(op),
        [&](test::RandomGenerator& random) { test::make_inputs_valid(trial.problem, random); },
        [&](char* before_image, char* after_image) {
          Op before = trial.problem, after = trial.problem;
          bind_consecutively(before.get_operands(), before_image);
          bind_consecutively(after.get_operands(), after_image);
          return test::find_output_error<Op>({{}, op}, before, after, context.device->backend);
        }};
    if (auto error = run_self_test_case(registry, component, test_case)) return error;
  }
  return std::nullopt;
}

}  // namespace inlay
