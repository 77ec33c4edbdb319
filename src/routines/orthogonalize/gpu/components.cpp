#include <vector>

#include "inlay/arch/fma.hpp"
#include "inlay/arch/mfma.hpp"
#include "inlay/arch/mma.hpp"
#include "inlay/detail/launch_on.hpp"
#include "inlay/workspace.hpp"
#include "routines/orthogonalize/gpu/block_pass.hpp"
#include "routines/orthogonalize/gpu/column_pass.hpp"
#include "routines/orthogonalize/gpu/kernel.hpp"
#include "routines/orthogonalize/routine_traits.hpp"
#include "runtime/copy.hpp"

namespace inlay::orthogonalization {

template <class Launcher, class Real, class Instruction>
struct GpuComponent {
  using Op = OrthogonalizeProblem;
  static constexpr const char* requirement = "a workspace_cap that holds three copies of C";

  std::optional<GpuPlan> make_plan(const BasicCall<Op>& call) const {
    return make_gpu_plan(call, sizeof(typename Instruction::Input));
  }

  Plan describe(const BasicCall<Op>& call, const GpuPlan& plan) const {
    return {.tile_m = plan.tile_rows,
            .tile_n = PanelBounds(call.problem).width,
            .tile_k = plan.chunk_columns,
            .split_tiles = plan.team_count > 1 ? 1 : 0,
            .parts = plan.team_count,
            .workspace_bytes = plan.workspace_bytes};
  }

  void run(const BasicCall<Op>& call, const GpuPlan& plan) const {
    const Workspace workspace(call.space, plan.workspace_bytes);
    const IterationArrays arrays(workspace.data<char>(), PanelBounds(call.problem));
    for_each_panel<Real>(call.problem, [&](const Panel<Real>& panel) {
      const auto launch_pass = [&](int pass, LaunchMode mode) {
        const auto launch_kernel = [&]<class Pass>(Pass /*pass*/) {
          using Kernel = PassKernel<Real, Pass>;
          Launcher::template launch<team_size, teams_per_unit, 1>(
              "inlay::orthogonalize", call.space,
              mode == LaunchMode::plan_only ? 1 : plan.team_count, Kernel::get_scratch_bytes(plan),
              Kernel{panel, plan, arrays, workspace.counters(), pass, mode});
        };
        if (ColumnPass<Real>::can_run(panel, plan)) {
          launch_kernel(ColumnPass<Real>());
        } else if (panel.get_width() <= Instruction::n) {
          launch_kernel(BlockPass<Real, Instruction, Instruction::n>());
        } else {
          launch_kernel(BlockPass<Real, Instruction, max_width>());
        }
      };
      if (panel.column_count == 0) return launch_pass(0, LaunchMode::plan_only);
      if (call.problem.distribution != nullptr) {
        return run_distributed(call, panel, arrays, launch_pass);
      }
      launch_pass(0, LaunchMode::all_passes);
    });
  }

 private:
  /// The products go through the host, which sums them over the processes.
  template <class LaunchPass>
  static void run_distributed(const BasicCall<Op>& call, const Panel<Real>& panel,
                              const IterationArrays& arrays, const LaunchPass& launch_pass) {
    std::vector<double> products(panel.get_product_count());
    const auto transfer_products = [&](Toward side) {
      transfer(call.space, reinterpret_cast<char*>(products.data()),
               reinterpret_cast<char*>(arrays.products), products.size() * sizeof(double), side);
    };
    PassControl control;
    for (int pass = 0; pass < control.pass_count; ++pass) {
      launch_pass(pass, LaunchMode::pass_only);
      if (!control.computes_products(pass)) break;
      transfer_products(Toward::host);
      call.problem.distribution->sum(products);
      transfer_products(Toward::device);
      launch_pass(pass, LaunchMode::plan_only);
      transfer(call.space, reinterpret_cast<char*>(&control),
               reinterpret_cast<char*>(&arrays.iteration->control), sizeof(control), Toward::host);
    }
  }
};

}  // namespace inlay::orthogonalization

namespace inlay {

template <class Launcher>
void RoutineTraits<OrthogonalizeProblem>::add_gpu_components(Registry& registry) {
  // A simulated GPU has the matrix instruction that goes with its wave size.
  constexpr bool has_dmma =
      INLAY_HAS_GPU ? detail::gpu_backend == Backend::cuda
                    : arch::Intrinsics<typename Launcher::execution_space>::wave_size == 32;
  using MatrixInstruction = std::conditional_t<has_dmma, arch::MmaF64, arch::MfmaF64>;
  const auto add = [&]<class Real>(Real /*zero*/, Type type) {
    using orthogonalization::GpuComponent;
    const Need on_gpu = need::backend != Backend::host;
    registry.add(PlannedComponent<GpuComponent<Launcher, Real, arch::Fma<Real>>>{
        {detail::text(family, '.', type, ".fma"), 100, {on_gpu}}, {}});
    Needs needs{on_gpu, need::instruction(has_dmma ? "mma.f64" : "mfma.f64")};
    if (has_dmma && sizeof(Real) == 4) needs.push_back(need::hardware("fast_f64"));
    registry.add(PlannedComponent<GpuComponent<Launcher, Real, MatrixInstruction>>{
        {detail::text(family, '.', type, has_dmma ? ".dmma" : ".mfma"), 200, needs}, {}});
  };
  for (const Type type : {Type::f32, Type::c32}) add(float(), type);
  for (const Type type : {Type::f64, Type::c64}) add(double(), type);
}

template void RoutineTraits<OrthogonalizeProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(
    Registry&);

}  // namespace inlay
