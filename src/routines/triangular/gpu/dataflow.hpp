#pragma once

#include <type_traits>

#include "inlay/arch/mfma.hpp"
#include "inlay/arch/mma.hpp"
#include "inlay/needs.hpp"
#include "inlay/workspace.hpp"
#include "routines/triangular/gpu/dataflow_kernel.hpp"
#include "routines/triangular/gpu/target.hpp"

namespace inlay::triangular {

/// With tiles of at most `tile_rows` rows. `counters` are a Workspace's, or null if that covers the
/// order.
template <class Launcher, class Kernel>
void launch_dataflow_kernel(const Context& context, TriangularProblem problem, Index tile_rows,
                            unsigned* counters) {
  const Matrix b = problem.b;
  const auto wave_count =
      static_cast<int>(detail::ceil_div(detail::min(tile_rows, b.rows), Kernel::Strip::rows));
  const auto rank_count = static_cast<int>(detail::ceil_div(b.rows, tile_rows));
  const Index max_cols =
      Index{rank_count == 1 ? 1 << 30 : (Workspace::counter_count - 1) / rank_count} * Kernel::cols;
  const Index step =
      detail::round_up(detail::ceil_div(b.cols, detail::ceil_div(b.cols, max_cols)), Kernel::cols);
  for (Index col = 0; col < b.cols; col += step) {
    problem.b = b.block(0, col, b.rows, step);
    const auto col_tile_count = static_cast<int>(detail::ceil_div(problem.b.cols, Kernel::cols));
    const Kernel kernel{decltype(Kernel::form)(problem), wave_count, rank_count, col_tile_count,
                        counters};
    Launcher::template launch<Kernel::max_threads, 1, 1>(
        "inlay::triangular_dataflow", context.space, rank_count * col_tile_count,
        Kernel::get_scratch_bytes(wave_count), kernel, wave_count * Kernel::lanes);
  }
}

/// The DataflowKernels of a type, on CDNA's MFMA or on NVIDIA's FP64 matrix units.
template <class Launcher, class T>
class Dataflow {
  static constexpr bool is_amd = targets_amd<Launcher>;
  using Instruction = std::conditional_t<is_amd, arch::Mfma<kernels::RealOf<T>, 4>, arch::MmaF64>;
  static constexpr int max_threads = kernels::is_complex<T> ? 256 : 512;
  using Wide = DataflowKernel<T, Instruction, 32, 2, max_threads>;
  using Narrow =
      std::conditional_t<is_amd, Wide,
                         DataflowKernel<T, Instruction, 8, sizeof(T) == 16 ? 2 : 4, max_threads>>;

 public:
  static constexpr Index min_tile_rows = 4 * Instruction::m;
  static constexpr Index max_tile_rows = max_threads / Instruction::lanes * Instruction::m;
  static constexpr Index max_order = min_tile_rows * 4 * Instruction::lanes;

  static Needs get_needs() {
    if (is_amd) return {need::instruction(detail::text("mfma.", type_of<kernels::RealOf<T>>))};
    Needs needs{need::instruction("mma.f64")};
    if (sizeof(kernels::RealOf<T>) < sizeof(double)) needs.push_back(need::hardware("fast_f64"));
    return needs;
  }

  static void run(const Context& context, const TriangularProblem& problem, unsigned* counters) {
    const Index order = problem.get_order(), cols = problem.b.cols;
    const Index unit_count = context.device->compute_units;
    const auto count_teams = [&](Index tile_cols) {
      return detail::ceil_div(order, max_tile_rows) * detail::ceil_div(cols, tile_cols);
    };
    // Narrow tiles shorten the critical path, and wide and tall ones read less from L2.
    const bool is_narrow = count_teams(Narrow::cols) <= unit_count;
    const bool is_tall = order <= max_tile_rows || 4 * count_teams(Wide::cols) >= 3 * unit_count;
    const bool has_long_chain = is_narrow && order > 2 * max_tile_rows;
    Index tile_rows = is_tall
                          ? max_tile_rows
                          : detail::min(max_tile_rows, (has_long_chain ? 1 : 2) * min_tile_rows);
    while (tile_rows > min_tile_rows &&
           !fits_in_scratch(*context.device, Wide::get_scratch_bytes(tile_rows / Instruction::m),
                            max_threads)) {
      tile_rows -= min_tile_rows;
    }
    tile_rows = detail::round_up(detail::ceil_div(order, detail::ceil_div(order, tile_rows)),
                                 min_tile_rows);
    if (is_narrow) {
      launch_dataflow_kernel<Launcher, Narrow>(context, problem, tile_rows, counters);
    } else {
      launch_dataflow_kernel<Launcher, Wide>(context, problem, tile_rows, counters);
    }
  }
};

}  // namespace inlay::triangular
