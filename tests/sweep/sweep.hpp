#pragma once

// Generates seeded cases for one component of any operation, and checks them against the reference.

#include <functional>
#include <iostream>
#include <optional>
#include <string>

#include "inlay/detail/kokkos.hpp"
#include "runtime/testing/check.hpp"
#include "support/random.hpp"
#include "support/scoped_settings.hpp"
#include "sweep/distributions.hpp"
#include "sweep/guarded_operands.hpp"
#include "sweep/kernel_under_test.hpp"

namespace inlay::test {

/// Extents of any size, for matching and planning only.
Extents make_probe_extents(RandomGenerator& random, const KernelUnderTest& kernel);

/// Whether `input` may be `output` itself.
bool can_alias(const Operand& input, const Operand& output);

/// Whether every element of the outputs, in host memory, is finite.
bool has_finite_outputs(std::span<const Operand> operands);

inline ScopedSettings apply_plan_settings(const PlanSettings& requested) {
  return ScopedSettings([&](Settings& settings) {
    settings.tile_m = requested.tile_m;
    settings.tile_n = requested.tile_n;
    settings.split = requested.split;
  });
}

template <Operation Op>
class Sweep {
  using Traits = TestTraits<Op>;

 public:
  using Case = TestCase<Op>;

  Sweep(const KernelUnderTest& under_test, const Random& generator)
      : kernel(under_test), random(generator) {}
  explicit Sweep(const KernelUnderTest& under_test)
      : Sweep(under_test, Random(under_test.get_name())) {}

  /// In some cases an elementwise input is the output itself.
  Case make_case(Extents extents) {
    Case test = Traits::make_random_case(random, kernel, extents);
    test.seed = random.bits();
    const auto operands = test.problem.get_operands();
    const std::size_t output_index = operands.size() - 1;
    const Matrix& output = *operands.back().matrix;
    for (std::size_t index = 0; index != output_index && !test.alias; ++index) {
      if (!can_alias(operands[index], operands.back()) || !random.one_in(4)) continue;
      *operands[index].matrix = output;
      test.alias = {index, output_index};
    }
    return test;
  }

  /// As the component would get it, for matching and planning only.
  BasicCall<Op> make_call(const Case& test) const {
    Op op = test.problem;
    const auto operands = op.get_operands();
    GuardedOperands(operands, test).bind_placeholders();
    return kernel.target->make_call(op.simplified());
  }

  /// Under the current settings, not those of the case.
  bool matches(const Case& test) const {
    return !kernel.target->get_registry().find_mismatch(*kernel.component, make_call(test));
  }

  /// Nothing if the component declines the case, or does not describe its plans.
  std::optional<Plan> find_plan(const Case& test) const {
    const ScopedSettings settings = apply_plan_settings(test.settings);
    const BasicCall<Op> call = make_call(test);
    PlanStorage storage;
    if (!kernel.component->make_plan(call, storage)) return std::nullopt;
    return kernel.component->describe(call, storage);
  }

  /// A case that the component matches and `accept` accepts, if one of 1000 attempts is.
  std::optional<Case> find_case(const std::function<Extents()>& make_extents,
                                const std::function<bool(Case&)>& accept = {}) {
    for (int attempt = 0; attempt < 1000; ++attempt) {
      Case test = make_case(make_extents());
      if (test.problem.simplified().is_no_op()) continue;  // no component is ever given one
      if (matches(test) && !is_too_slow_to_simulate(test) && (!accept || accept(test))) return test;
    }
    return std::nullopt;
  }

  /// Runs the case, twice if `repeat`, and describes the first failure.
  std::optional<std::string> find_failure(const Case& test, bool repeat) const try {
    Op op = test.problem;
    const auto operands = op.get_operands();
    const GuardedOperands guarded(operands, test);
    GuardedOperands::Images before = guarded.make_images(), after;
    guarded.bind(before);
    Op input = op.simplified();  // What it does not read stays NaN.
    fill_operands(input.get_operands(), test,
                  [&](std::size_t index) { return Traits::is_divisor(op, index); });
    RandomGenerator generator(~test.seed);
    make_inputs_valid(input, generator);

    const auto run = [&] {
      const ScopedSettings settings = apply_plan_settings(test.settings);
      return guarded.run(*kernel.target, before,
                         [&] { kernel.target->run(*kernel.component, op); });
    };
    auto exceptions = kernel.target->find_exceptions([&] { after = run(); });
    if (auto stray_write = guarded.find_stray_write(before, after)) return stray_write;
    guarded.bind(after);
    const Backend backend = kernel.target->get_context().device->backend;
    if (auto error = find_output_error(test, input, op.simplified(), backend)) return error;
    // Extreme values may have a result beyond the range of its type.
    if (exceptions && test.distribution != Distribution::not_finite &&
        has_finite_outputs(operands)) {
      return exceptions;
    }
    if (repeat && run() != after) return "a second run gave other bits";
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return detail::text("it threw: ", error.what());
  }

  /// Adds the case to `results`. It also runs twice if it splits a sum, whose teams may arrive in
  /// any order.
  void run_case(const Case& test, bool repeat = false) {
    if (results.failures.size() >= 5) return;
    const Plan plan = find_plan(test).value_or(Plan());
    const std::string description = describe_case(test, plan);
    if (is_tracing()) std::cerr << description << '\n';
    ++results.case_count;
    results.max_parts = std::max(results.max_parts, plan.parts);
    if (const auto failure = find_failure(test, repeat || plan.parts > 1)) {
      results.failures.push_back(*failure + "\n  " + description);
    }
  }

  KernelUnderTest kernel;
  Random random;
  SweepResults results;

 private:
  /// The simulator runs a whole tile for each item of a batch, however small the item is.
  bool is_too_slow_to_simulate(Case test) const {
    const Index item_count = test.problem.get_operands().back().matrix->batch;
    if (INLAY_HAS_GPU || !kernel.target->is_gpu() || item_count <= 8) return false;
    const Plan plan = find_plan(test).value_or(Plan());
    return item_count * plan.tile_m * plan.tile_n * plan.tile_k > Index{1} << 22;
  }

  std::string describe_case(const Case& test, const Plan& plan) const {
    Op op = test.problem;
    const auto operands = op.get_operands();
    const GuardedOperands guarded(operands, test);
    guarded.bind_placeholders();
    std::string factors;
    if constexpr (requires { op.alpha.real + op.beta.real; }) {
      factors = detail::text("; alpha ", Value(op.alpha.real, op.alpha.imag), ", beta ",
                             Value(op.beta.real, op.beta.imag));
    } else if constexpr (requires { op.alpha.real + op.alpha.imag; }) {
      factors = detail::text("; alpha ", Value(op.alpha.real, op.alpha.imag));
    }
    return detail::text(kernel, ", ", describe_seed(), "\n  ", op, factors, "\n  ", guarded, "\n  ",
                        test.distribution, " values; tile_m = ", test.settings.tile_m,
                        ", tile_n = ", test.settings.tile_n, ", split = ", test.settings.split,
                        "\n  ", plan);
  }
};

}  // namespace inlay::test
