#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "inlay/call.hpp"
#include "inlay/error.hpp"
#include "runtime/testing/reference.hpp"
#include "runtime/testing/snapshot.hpp"
#include "runtime/testing/test_case.hpp"

namespace inlay {

/// What the self-test, the sweeps and the benchmark know of an operation. A specialization derives
/// from test::DefaultTraits<Op>, replaces any of its members, and adds these static functions:
///
/// - `Op make_problem(Signature, Extents)`: with matrices from `make_packed_matrix`, and factors
///   that are small nonzero integers. The caller sets the strides and the data pointers.
/// - `TestCase<Op> make_random_case(RandomGenerator&, Signature, Extents)`: for a sweep, which adds
///   the guard zones, the values and in-place aliasing.
///
/// It checks the result of a simplified problem with one of these:
///
/// - `Expected compute_reference(const Op&, OperandSlices)`: one element of the output. With
///   several outputs it has a third parameter, `std::size_t operand`, the index of the output.
/// - `ElementError find_max_residual(const Op&, const Snapshot& before, const Snapshot& after,
///   std::span<const Position> samples)`: checks all outputs, in the units of `error_threshold`.
///   `samples` are in the Part of the main output: all of it in a test, a few in the benchmark,
///   where the operands are in device memory and each row or column costs a transfer.
///
/// If it has both, `bool uses_residual(const Op&)` chooses.
template <class Op>
struct TestTraits;

namespace test {

template <class Op>
concept HasResidual = requires { &TestTraits<Op>::find_max_residual; };

template <Operation Op>
bool uses_residual([[maybe_unused]] const Op& op) {
  if constexpr (requires { TestTraits<Op>::uses_residual(op); }) {
    return TestTraits<Op>::uses_residual(op);
  } else {
    return HasResidual<Op>;
  }
}

template <Operation Op>
struct DefaultTraits {
  static constexpr const char* output_name = "output";

  /// Whether Signature::float_result applies.
  static constexpr bool has_float_results = false;

  /// The largest error that passes. LAPACK's tests use 30.
  static constexpr double error_threshold = test::error_threshold;

  /// Whether the benchmark must restore the outputs after each call, outside the timed region.
  static constexpr bool overwrites_input = false;

  /// For operands of up to `max_size` elements.
  static Extents make_random_extents(RandomGenerator& random, Index max_size) {
    const auto [count, length] = make_random_vectors(random, max_size);
    return {length, count, 1};
  }

  /// Whether the values of that operand must stay away from zero.
  static bool is_divisor(const Op& /*op*/, std::size_t /*operand*/) { return false; }

  /// Whether that operand gets a real diagonal in [1, 2) and other elements scaled by 1 / order, so
  /// that it is well conditioned and, taken as Hermitian, positive definite.
  static bool has_dominant_diagonal(const Op& /*op*/, std::size_t /*operand*/) { return false; }

  /// Changes the random values, in host memory, of a sweep or a self-test: for pivots, reflectors
  /// or hard matrices. An integer input starts with i + 1 in row i.
  static void prepare_inputs(const Op& /*op*/, RandomGenerator& /*random*/) {}

  /// The same for the benchmark, whose operands are in the memory of `space`.
  static void prepare_benchmark_inputs(const Op& /*op*/, const Space& /*space*/) {}

  /// The error of one element of the main output, in the units of `get_error_bound`.
  static double get_error(const Op& op, const Expected& expected, Value actual) {
    return get_test_ratio(Op(op).get_operands().back().matrix->type, expected, actual);
  }

  /// For one item, whose operands had the values `entries`. It is at least `error_threshold`.
  static double get_error_bound(const TestCase<Op>& /*test*/, std::span<const Entries> /*entries*/,
                                Backend /*backend*/) {
    return TestTraits<Op>::error_threshold;
  }

  /// Applies a word of a benchmark case that is the operation's own. False if it is unknown.
  /// The layouts are set afterwards; an operand that this transposes gets the other layout.
  static bool apply_benchmark_option(Op& /*op*/, std::string_view /*option*/) { return false; }

  /// Problems with the routine and types of `call`. Each must fit 8 MB.
  static std::vector<Op> get_self_test_problems(const BasicCall<Op>& call) {
    const Signature signature{call.get_type(), call.get_result_type() != call.get_type(),
                              call.problem.get_routine_index()};
    std::vector<Op> problems;
    const std::initializer_list<Extents> vectors{{10001, 1, 3}, {1000, 5, 7}, {37, 131, 9}};
    const std::initializer_list<Extents> matrices{{7, 3, 3}, {70, 33, 33}, {133, 131, 131}};
    for (const Extents extents : uses_residual(call.problem) ? matrices : vectors) {
      for (const bool is_row_major : {false, true}) {
        Op op = TestTraits<Op>::make_problem(signature, extents);
        for (const Operand& operand : op.get_operands()) set_layout(*operand.matrix, is_row_major);
        if (get_byte_count(op.get_operands()) <= 8 << 20) problems.push_back(op);
      }
    }
    return problems;
  }

  /// The value at `position` in the slice `slice` of an operand, in place of the small `integer`.
  /// This and the tolerance apply where the self-test is exact: for one output, full operands,
  /// and no residual. Other problems get random values and the bound of a sweep.
  static Value get_self_test_value(const Op& /*op*/, std::size_t /*operand*/, Index /*slice*/,
                                   Index /*position*/, Value integer) {
    return integer;
  }

  /// The relative error that the self-test allows. With zero it compares bits.
  static double get_self_test_tolerance(const Op& /*op*/) { return 0; }
};

/// One element of the output with the index `operand`.
template <Operation Op>
Expected compute_expected(const Op& op, [[maybe_unused]] OperandSlices slices,
                          [[maybe_unused]] std::size_t operand) {
  using Traits = TestTraits<Op>;
  if constexpr (requires { Traits::compute_reference(op, slices, operand); }) {
    return Traits::compute_reference(op, slices, operand);
  } else if constexpr (requires { Traits::compute_reference(op, slices); }) {
    return Traits::compute_reference(op, slices);
  } else {
    static_assert(HasResidual<Op>, "TestTraits need compute_reference or find_max_residual");
    detail::fail(op.caller, ": uses_residual is false, but there is no compute_reference");
  }
}

/// The element of `result` that has the largest error, if the operands of the simplified `op` had
/// the values `entries`. `result` is the output with the index `operand`, by default the main one.
template <Operation Op>
ElementError find_max_error(Op op, std::span<const Entries> entries, const Entries& result,
                            std::optional<std::size_t> operand = {}) {
  const auto operands = op.get_operands();
  const std::size_t index = operand.value_or(operands.size() - 1);
  const bool is_main = index + 1 == operands.size();
  const Operand& output = operands[index];
  SliceTable table(operands, entries, output.matrix->rows, output.matrix->cols);
  ElementError maximum;
  for (const auto [i, j] : get_positions(output)) {
    const Expected expected = compute_expected(op, table.get_slices(i, j), index);
    const Value actual = result(i, j);
    const double error = is_main ? TestTraits<Op>::get_error(op, expected, actual)
                                 : get_test_ratio(output.matrix->type, expected, actual);
    maximum.keep_max({error, i, j, actual, expected.get_value(), is_main ? nullptr : output.name});
  }
  return maximum;
}

}  // namespace test
}  // namespace inlay
