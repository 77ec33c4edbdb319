#pragma once

// The three routines with blocks of reflectors, on herk, GEMM, trsm and trmm.

#include <optional>

#include "inlay/component.hpp"
#include "inlay/qr.hpp"
#include "routines/qr/element_step.hpp"

namespace inlay::qr {

/// What the host or a GPU supplies for one element type.
struct Kernels {
  Index max_panel_width;

  /// For panels of up to `width` columns, whatever their height.
  std::size_t (*get_panel_workspace_bytes)(const Device& device, Type type, Index width);

  /// geqrf of a panel that is not wide. `counters` are those of a Workspace.
  void (*factor_panel)(const Context& context, const QrProblem& problem, void* workspace,
                       unsigned* counters);

  void (*run_unblocked)(const Context& context, const QrProblem& problem);
  void (*update_elements)(const Context& context, const ElementStep& step);

  /// Optional, to save launches in gegqr of a panel. `square` has the Gram matrix of the rows below
  /// the top block V1, if there are any, and gets T V1^H. The top block gets that of Q.
  void (*generate_top)(const Context& context, const QrProblem& panel, void* square) = nullptr;
};

struct BlockedPlan {
  Index panel_width;
  Index block_width;  ///< Reflectors in one update
  Index chunk_width;  ///< Columns of the updated matrix at a time
  Index copied_rows;  ///< Of gemqr's reflectors, to make their unit diagonal explicit
  std::size_t panel_bytes;
  std::size_t workspace_bytes;
};

/// Whether one reflector at a time is faster, because the problem is small.
bool is_unblocked_preferred(Backend backend, const QrProblem& problem);

/// The PlannedKernel of the blocked routines.
struct BlockedKernel {
  using Op = QrProblem;
  static constexpr const char* requirement = "a workspace cap that holds a block of 8 reflectors";

  const Kernels* kernels;

  static Needs get_preferences();
  std::optional<BlockedPlan> make_plan(const BasicCall<Op>& call) const;
  void run(const BasicCall<Op>& call, const BlockedPlan& plan) const;

  static Plan describe(const BasicCall<Op>& /*call*/, const BlockedPlan& plan) {
    return {.tile_n = plan.block_width,
            .tile_k = plan.panel_width,
            .workspace_bytes = plan.workspace_bytes};
  }
};

/// Queues `gram` = a^H a, on the upper triangle of a packed column-major matrix.
void compute_panel_gram(const Context& context, const QrProblem& panel, void* gram);

/// Queues the product of the panel's rows from `first_row` on by the inverse of `factor`.
void solve_panel_rows(const Context& context, const QrProblem& panel, Index first_row,
                      void* factor);

}  // namespace inlay::qr
