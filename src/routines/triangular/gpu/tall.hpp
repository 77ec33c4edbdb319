#pragma once

#include <type_traits>

#include "routines/triangular/gpu/tall_kernel.hpp"
#include "routines/triangular/gpu/target.hpp"

namespace inlay::triangular {

template <class Launcher, class Kernel>
void launch_tall_kernel(const Context& context, TriangularProblem problem) {
  // A team for each tile keeps concurrent teams on adjacent memory, which persistent teams do not.
  constexpr Index max_cols = Index{Kernel::tile_cols} << 30;
  const Matrix b = problem.b;
  const Device& device = *context.device;
  // Half of the resident tiles ahead. With many teams on each compute unit, some are always
  // loading.
  const Index prefetch_distance =
      Kernel::blocks_per_sm > 4
          ? 0
          : Index{device.compute_units} * Kernel::blocks_per_sm / 2 * Kernel::tile_cols;
  for (Index col = 0; col < b.cols; col += max_cols) {
    problem.b = b.block(0, col, b.rows, max_cols);
    Kernel kernel{decltype(Kernel::form)(problem), !b.row_major() && b.rows > 1, prefetch_distance};
    if (!fits_in_scratch(device, kernel.get_scratch_bytes(), Kernel::threads))
      kernel.is_staged = false;
    Launcher::template launch<Kernel::threads, Kernel::blocks_per_sm, 1>(
        "inlay::triangular_tall", context.space,
        static_cast<int>(detail::ceil_div(problem.b.cols, Kernel::tile_cols)),
        kernel.get_scratch_bytes(), kernel);
  }
}

/// The TallKernels of a type, in order of size.
template <class Launcher, class T>
struct Tall {
  static constexpr bool has_short_columns =
      sizeof(T) == 16 || (kernels::is_complex<T> && targets_amd<Launcher>);
  static constexpr int max_order = has_short_columns ? 24 : 48;

  static void run(const Context& context, const TriangularProblem& problem) {
    constexpr int size = sizeof(T), medium_order = kernels::is_complex<T> ? 24 : 16;
    // With one real column for each thread, the broadcasts from scratch would limit the rate. Two
    // long columns of doubles exceed AMD's scratch.
    constexpr int medium_columns = kernels::is_complex<T> ? 1 : 16 / size;
    constexpr int long_columns =
        kernels::is_complex<T> || (size == 8 && targets_amd<Launcher>) ? 1 : 2;
    if (problem.get_order() <= 8) {
      launch_tall_kernel<Launcher, TallKernel<T, 8, 16 / size, 128, 6>>(context, problem);
    } else if (problem.get_order() <= medium_order) {
      using Kernel = TallKernel<T, medium_order, medium_columns, 128, size == 16 ? 3 : 4>;
      launch_tall_kernel<Launcher, Kernel>(context, problem);
    } else if constexpr (max_order > medium_order) {
      using Kernel = TallKernel<T, max_order, long_columns, 128, std::is_same_v<T, double> ? 2 : 3>;
      launch_tall_kernel<Launcher, Kernel>(context, problem);
    }
  }
};

}  // namespace inlay::triangular
