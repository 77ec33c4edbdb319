#pragma once

// GEMM on operands that a pre-pass has transformed, with a fallback that the device chooses.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "inlay/workspace.hpp"
#include "routines/gemm/gpu/tiled/component.hpp"
#include "routines/gemm/tile_grid.hpp"

namespace inlay {

/// A pre-pass over A and B, which also decides whether the data needs the fallback kernel.
///
/// - `State`: of fixed size, in device memory. The pre-pass always writes its `needs_fallback`.
/// - `get_operand_bytes(problem)`: the workspace for the transformed operands.
/// - `min_block_extent`: if that exceeds the workspace cap, C is computed in blocks, whose sides
///   are not halved below this extent. `no_blocking` declines such problems.
/// - `launch(call, state, operands, counters)`: queues the pre-pass for a column-major C, and
///   returns the `Output` that the main kernels are launched with.
template <class T>
concept OperandTransform =
    requires(const Call& call, typename T::State* state, char* operands, unsigned* counters) {
      { state->needs_fallback } -> std::same_as<int&>;
      { T::get_operand_bytes(call.problem) } -> std::same_as<std::size_t>;
      { T::min_block_extent } -> std::convertible_to<Index>;
      { T::launch(call, state, operands, counters) } -> std::same_as<typename T::Output>;
    };

inline constexpr Index no_blocking = Index{1} << 62;

/// A PlannedKernel that queues the pre-pass, the fallback kernel and the main kernel, so that the
/// host never waits for the decision. The fallback computes C only if `needs_fallback` is set, and
/// the main kernel only if it is not. The main kernel raises the signals in both cases.
template <OperandTransform Transform>
class TransformedGemm {
  using State = typename Transform::State;
  using Output = typename Transform::Output;

 public:
  using Op = Problem;
  static constexpr const char* requirement = "a workspace_cap that holds the transformed A and B";

  struct KernelPlan {
    Plan main;                  ///< For the whole problem
    std::size_t operand_bytes;  ///< An upper bound, if C is computed in blocks
  };

  TransformedGemm(std::vector<BasicTiledKernel<Output>> main, std::vector<TiledKernel> fallback)
      : main_(std::move(main)), fallback_(std::move(fallback)) {}

  std::optional<KernelPlan> make_plan(const Call& call) const {
    // Signals describe the tiles of the whole C, so a call that has them is not blocked.
    Problem smallest = call.problem;
    if (smallest.signals == nullptr && !fits(smallest, call)) {
      smallest.part = Part::full;
      smallest.a.rows = std::min(smallest.a.rows, Transform::min_block_extent);
      smallest.b.cols = std::min(smallest.b.cols, Transform::min_block_extent);
    }
    if (!fits(smallest, call)) return std::nullopt;
    const std::size_t bytes = std::min(Transform::get_operand_bytes(call.problem), get_limit(call));
    return KernelPlan{*main_.make_plan(make_nested_call(call, call.problem, bytes)), bytes};
  }

  /// Like the workspace counters, the State does not count toward the cap.
  Plan describe(const Call& call, const KernelPlan& plan) const {
    Plan result = main_.describe(call, plan.main);
    result.workspace_bytes += plan.operand_bytes;
    return result;
  }

  /// Acquires the operands' workspace before any block of C is written.
  void run(const Call& call, const KernelPlan& plan) const {
    if (fits(call.problem, call)) {
      const Workspace workspace(call.space, state_bytes + plan.operand_bytes);
      return run_block(make_nested_call(call, call.problem, plan.operand_bytes), plan.main,
                       workspace);
    }
    std::size_t bytes = 0;
    for_each_block(call.problem, call, [&](const Problem& block) {
      bytes = std::max(bytes, Transform::get_operand_bytes(block));
    });
    const Workspace workspace(call.space, state_bytes + bytes);
    for_each_block(call.problem, call, [&](const Problem& block) {
      const Call nested = make_nested_call(call, block, bytes);
      run_block(nested, *main_.make_plan(nested), workspace);
    });
  }

 private:
  static constexpr std::size_t state_bytes = detail::round_up(sizeof(State), 1024);

  /// The pre-passes index their vectors in 32 bits.
  static std::size_t get_limit(const Context& context) {
    return std::min(context.workspace_cap, std::size_t{1} << 35);
  }

  static bool fits(const Problem& problem, const Context& context) {
    return Transform::get_operand_bytes(problem) <= get_limit(context);
  }

  /// Split-K gets the part of the workspace cap that the operands leave.
  static Call make_nested_call(const Context& context, const Problem& problem,
                               std::size_t operand_bytes) {
    Call nested{context, to_column_major(problem)};
    nested.reserve_workspace(operand_bytes);
    return nested;
  }

  /// Halves the longer side of C, at a multiple of every tile size, until the operands fit. A
  /// triangle becomes two triangles and a rectangle.
  template <class Visit>
  static void for_each_block(const Problem& problem, const Context& context, const Visit& visit) {
    if (fits(problem, context)) return visit(problem);
    const Problem tall = problem.m() >= problem.n() ? problem : problem.transposed();
    const Index half = detail::round_up(detail::ceil_div(tall.m(), 2), 256);
    const Index width = tall.part == Part::full ? tall.n() : half;
    for (Index col = 0; col < tall.n(); col += width) {
      for (const Index row : {Index{0}, half}) {
        if (!contains(tall.part, row, col)) continue;
        for_each_block(kernels::get_product_block(tall, row, col, half, width), context, visit);
      }
    }
  }

  void run_block(const Call& call, const Plan& plan, const Workspace& workspace) const {
    State* const state = workspace.data<State>();
    const Output output =
        Transform::launch(call, state, workspace.data<char>() + state_bytes, workspace.counters());
    Call unsignaled = call;
    unsignaled.problem.signals = nullptr;
    fallback_.run(unsignaled, *fallback_.make_plan(unsignaled),
                  LaunchCondition{&state->needs_fallback});
    main_.run(call, plan, output);
  }

  BasicTileSet<Output> main_;
  TileSet fallback_;
};

template <OperandTransform Transform>
using TransformedComponent = PlannedComponent<TransformedGemm<Transform>>;

}  // namespace inlay
