#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "inlay/component.hpp"
#include "inlay/workspace.hpp"
#include "routines/factorization/gpu/lu_kernel.hpp"
#include "routines/factorization/gpu/lu_step_kernel.hpp"
#include "routines/factorization/gpu/row_swaps.hpp"

namespace inlay::kernels {

/// With more threads, the rows of one would not fit in its registers.
inline constexpr int max_lu_team_size = 256;

/// One instantiation of LuKernel.
template <class T>
struct LuVariant {
  Index max_rows;
  int width;
  int cluster_size;
  void (*launch)(const Context&, const LuOperands<T>&, const Workspace&);

  /// The positions, and the tickets of two tasks for each panel.
  static std::size_t get_workspace_bytes(Index row_count, Index panel_count) {
    return sizeof(int) * (row_count + 2 * panel_count);
  }
};

template <class Shape>
int get_lu_team_size(const Context& context, Index row_count) {
  return static_cast<int>(
      detail::round_up(detail::ceil_div(row_count, Shape::rows_per_thread * Shape::cluster_size),
                       context.device->wave_size));
}

template <class Launcher, class Shape>
constexpr auto make_lu_variant() {
  using T = typename Shape::Element;
  using Kernel = LuKernel<Shape>;
  return LuVariant<T>{
      max_lu_team_size * Shape::rows_per_thread * Shape::cluster_size, Shape::width,
      Shape::cluster_size,
      [](const Context& context, const LuOperands<T>& operands, const Workspace& workspace) {
        const int panel_count = detail::ceil_div(operands.get_column_count(), +Shape::width);
        int* const positions = workspace.data<int>();
        Launcher::template launch<max_lu_team_size, 1, Shape::cluster_size>(
            "inlay::getrf", context.space,
            panel_count * Shape::cluster_size * (operands.has_pivots() ? 2 : 1),
            Kernel::scratch_bytes,
            Kernel{operands, panel_count,
                   Dataflow::Counters::make(workspace.counters(), Workspace::counter_count,
                                            Kernel::counter_count),
                   positions, positions + operands.a.rows},
            get_lu_team_size<Shape>(context, operands.a.rows));
      }};
}

/// The kernels of one call of getrf or gesv.
template <class Launcher, class T>
class LuPanelLauncher final : public factorization::LuKernels {
  using StepKernel = LuStepKernel<T>;

  /// What the dispatcher allows under any workspace cap, which suffices for StepKernel.
  static constexpr std::size_t min_workspace_bytes = 4096;
  static_assert(sizeof(PivotKey) * StepKernel::max_team_count <= min_workspace_bytes);

 public:
  /// `variants` are in ascending order of their rows.
  LuPanelLauncher(Context& context, const LuProblem& problem,
                  std::span<const LuVariant<T>> variants)
      : context_(context),
        problem_(problem),
        variants_(variants),
        workspace_bytes_(get_workspace_bytes()),
        workspace_(context.space, workspace_bytes_) {
    context.reserve_workspace(workspace_bytes_);
  }

  /// Panels beyond those that are resident together start late, and first apply all earlier steps.
  Index get_panel_width(Index row_count) const override {
    const LuVariant<T>* const variant = find_variant(row_count);
    return variant == nullptr ? StepKernel::max_width : variant->width * get_panel_count(*variant);
  }

  /// Whether one launch takes all the columns of `operands`.
  bool try_factor(const LuOperands<T>& operands) const {
    const LuVariant<T>* const variant = find_variant(operands.a.rows);
    const Index width = get_panel_width(operands.a.rows);
    // Twice the width still costs less than the launches of one level of recursion.
    if (variant == nullptr || operands.a.cols > 2 * width || operands.b.cols > width) return false;
    variant->launch(context_, operands, workspace_);
    return true;
  }

  void factor_panel(const Matrix& panel, Index offset) const override {
    const LuOperands<T> operands = make_operands(problem_, panel, {}, offset);
    if (try_factor(operands)) return;
    const auto team_count = static_cast<int>(detail::min<Index>(
        detail::ceil_div(panel.rows, +StepKernel::threads), StepKernel::max_team_count));
    for (int step = -1; step < panel.cols; ++step) {
      Launcher::template launch<StepKernel::threads, 2, 1>(
          "inlay::getrf", context_.space, team_count, StepKernel::scratch_bytes,
          StepKernel{operands, step, workspace_.data<PivotKey>(), workspace_.counters()});
    }
  }

  void swap_rows(const factorization::RowSwaps& swaps, const Matrix& x, int* info) const override {
    launch_row_swaps<Launcher, T>(context_, swaps, x, info);
  }

  static LuOperands<T> make_operands(const LuProblem& problem, const Matrix& panel, const Matrix& b,
                                     Index offset) {
    const Matrix& pivots = problem.pivots;
    return {panel.as<T>(),
            b.empty() ? Strided<T>() : b.as<T>(),
            pivots.empty() ? Strided<int>() : pivots.block(offset, 0, panel.cols, 1).as<int>(),
            {factorization::get_info_pointer(problem.info), static_cast<int>(offset)}};
  }

 private:
  Index get_panel_count(const LuVariant<T>& variant) const {
    const int resident_count =
        detail::max(context_.device->compute_units / variant.cluster_size, 1);
    return variant.cluster_size == 1 ? resident_count : 2 * resident_count;
  }

  std::size_t get_workspace_bytes(const LuVariant<T>& variant, Index row_count) const {
    return LuVariant<T>::get_workspace_bytes(detail::min(row_count, variant.max_rows),
                                             3 * get_panel_count(variant));
  }

  std::size_t get_workspace_bytes() const {
    std::size_t bytes = 0;
    for (const LuVariant<T>& variant : variants_) {
      bytes = std::max(bytes, get_workspace_bytes(variant, problem_.a.rows));
    }
    return std::max(std::min(bytes, context_.workspace_cap), min_workspace_bytes);
  }

  const LuVariant<T>* find_variant(Index row_count) const {
    for (const LuVariant<T>& variant : variants_) {
      if (row_count > variant.max_rows) continue;
      return get_workspace_bytes(variant, row_count) <= workspace_bytes_ ? &variant : nullptr;
    }
    return nullptr;
  }

  const Context& context_;
  const LuProblem& problem_;
  std::span<const LuVariant<T>> variants_;
  std::size_t workspace_bytes_;
  Workspace workspace_;
};

/// getrf and gesv on a GPU. `SmallShape` is for a matrix that is one panel of one team.
template <class Launcher, class SmallShape>
void run_lu(const BasicCall<LuProblem>& call,
            std::span<const LuVariant<typename SmallShape::Element>> variants) {
  using Panels = LuPanelLauncher<Launcher, typename SmallShape::Element>;

  const LuProblem& problem = call.problem;
  const auto operands = Panels::make_operands(problem, problem.a, problem.b, 0);
  Context context = call;
  if (operands.a.cols + operands.b.cols <= SmallShape::width &&
      operands.a.rows <= max_lu_team_size * SmallShape::rows_per_thread) {
    using Kernel = OnePanelLuKernel<SmallShape>;
    Launcher::template launch<max_lu_team_size, 1, 1>(
        "inlay::getrf", call.space, 1, Kernel::scratch_bytes, Kernel{operands},
        get_lu_team_size<SmallShape>(call, operands.a.rows));
  } else if (const Panels panels(context, problem, variants); !panels.try_factor(operands)) {
    factorization::factor_recursively(context, problem, panels);
    if (problem.b.empty()) return;
    return factorization::solve_with_factors(context, factorization::make_solve_problem(problem),
                                             panels);
  }
  if (problem.b.empty()) return;
  factorization::solve_triangular(context, problem.caller, Part::upper, problem.a, problem.b);
}

}  // namespace inlay::kernels
