#pragma once

// Float and complex float GEMM on FP16 tensor cores; format.hpp describes the split.

#include <cstddef>
#include <utility>
#include <vector>

#include "inlay/detail/reduce/launch.hpp"
#include "inlay/views.hpp"
#include "routines/gemm/gpu/operand_transform.hpp"
#include "routines/gemm/gpu/slices/epilogue.hpp"
#include "routines/gemm/gpu/slices/split.hpp"
#include "routines/gemm/gpu/warpgroup/launch.hpp"

namespace inlay::gpu {

/// Allocates the row scales and slices of a problem from a buffer.
template <class T>
class SliceLayout {
 public:
  /// With a null `buffer`, it only computes `bytes`.
  explicit SliceLayout(const Problem& problem, char* buffer = nullptr) : buffer_(buffer) {
    a = allocate_panel(problem.a);
    b = shares_panel(problem) ? a : allocate_panel(problem.b.transposed());
  }

  /// In syrk, the slices of A are also those of B.
  static bool shares_panel(const Problem& problem) {
    return problem.part != Part::full && kernels::is_gram_product(problem) &&
           problem.a.conjugate == problem.b.conjugate;
  }

  std::size_t bytes = 0;
  kernels::SlicedPanel<T> a, b;

 private:
  template <class Item>
  Item* allocate(Index count) {
    const std::size_t offset =
        std::exchange(bytes, bytes + detail::round_up(count * sizeof(Item), 128));
    return buffer_ == nullptr ? nullptr : reinterpret_cast<Item*>(buffer_ + offset);
  }

  kernels::SlicedPanel<T> allocate_panel(const Matrix& source) {
    const Index rows = source.rows * kernels::Number<T>::component_count;
    const bool is_k_major = source.row_major();
    const Index leading_dimension = detail::round_up(is_k_major ? source.cols : rows, 16);
    const Index size = leading_dimension * (is_k_major ? rows : source.cols);
    return {source.as<const T>(),
            allocate<kernels::RowScale>(source.rows),
            {allocate<Half>(size), rows, source.cols, is_k_major ? leading_dimension : 1,
             is_k_major ? 1 : leading_dimension},
            allocate<Half>(size)};
  }

  char* buffer_;
};

/// The OperandTransform that splits A and B into FP16 slices.
template <class Launcher, class T>
struct SplitTransform {
  struct State {
    int needs_fallback;
  };
  using Output = kernels::SlicedOperands<T>;
  static constexpr Index min_block_extent = 1024;

  static std::size_t get_operand_bytes(const Problem& problem) {
    return SliceLayout<T>(problem).bytes;
  }

  static Output launch(const Call& call, State* state, char* operands, unsigned* /*counters*/) {
    using namespace kernels;
    const SliceLayout<T> layout(call.problem, operands);
    int* const flag = &state->needs_fallback;
    for (const SlicedPanel<T>* panel : {&layout.a, &layout.b}) {
      if (panel == &layout.b && layout.shares_panel(call.problem)) break;
      const RowScaleReducer<T> reducer{panel->scales, panel == &layout.a ? flag : nullptr};
      launch_reduction<Launcher>("inlay::gemm scales", call,
                                 Reduction<RowScaleReducer<T>>{reducer, {panel->source}});
      const SplitKernel<T> kernel(*panel, flag);
      Launcher::template launch<SplitKernel<T>::threads, 4, 1>("inlay::gemm split", call.space,
                                                               kernel.get_team_count(), 0, kernel);
    }
    return {layout.a, layout.b, flag};
  }
};

template <class Launcher, class T, class Tile>
void launch_sliced_gemm(const Call& call, const Plan& plan, const Workspace* workspace,
                        const kernels::SlicedOperands<T>& sliced) {
  const auto encode = [](const Strided<Half>& layout, Half* data) {
    return typename Tile::Operands::Descriptor(
        Matrix{data, layout.rows, layout.cols, layout.row_stride, layout.col_stride});
  };
  typename Tile::Operands operands;
  for (const auto& [panel, descriptors] :
       {std::pair(&sliced.a, operands.a), std::pair(&sliced.b, operands.b)}) {
    descriptors[0] = encode(panel->high, panel->high.data);
    descriptors[1] = encode(panel->high, panel->low);
  }
  launch_warpgroup_gemm<Launcher>(
      call, plan, workspace, operands,
      kernels::SlicedEpilogue<T, Tile>{kernels::make_epilogue<T, T>(call.problem), sliced});
}

/// What decides whether the split pays off, for a whole device.
struct SplitCosts {
  double fallback_fma_per_second;
  double bytes_per_second;
  double split_latency_seconds;     ///< Of all its launches
  double fallback_latency_seconds;  ///< Of the launches that a fallback wastes

  /// The split takes three passes over the operands, and one if it ends in the fallback. Each case
  /// may cost only a fraction of the fallback kernel's time.
  bool is_preferred(const Problem& problem) const {
    const auto m = static_cast<double>(problem.m()), n = static_cast<double>(problem.n()),
               k = static_cast<double>(problem.k());
    const double components = get_component_count(problem.a.type);
    const double fallback_seconds = components * components * m * n * k / fallback_fma_per_second;
    const double pass_seconds = components * sizeof(float) * (m + n) * k / bytes_per_second;
    return split_latency_seconds + 3 * pass_seconds <= 0.45 * fallback_seconds &&
           fallback_latency_seconds + pass_seconds <= 0.22 * fallback_seconds;
  }
};

/// gemm.<type>.slices
template <class Launcher, class T, class... Tiles>
TransformedComponent<SplitTransform<Launcher, T>> make_slices_component(
    int rank, const WarpgroupRates& rates, const SplitCosts& costs,
    std::vector<TiledKernel> fallback) {
  static_assert(((Tiles::slices == 2) && ...));
  Needs needs = kernels::get_tma_extent_needs(Index{1} << 29);
  needs.insert(needs.begin(), {need::instruction("wgmma"),
                               need::that("plain_fp32 to be off", [](const Call& call) {
                                 return !call.settings->plain_fp32;
                               })});
  const Need amortizes_split =
      need::that("enough work to amortize the FP16 split",
                 [costs](const Call& call) { return costs.is_preferred(call.problem); });
  return {{detail::text("gemm.", type_of<T>, ".slices"),
           rank,
           std::move(needs),
           {need::k >= 64, amortizes_split},
           true},
          {{{make_warpgroup_option<kernels::SlicedEpilogue<T, Tiles>>(
                 rates, kernels::Number<T>::component_count),
             &launch_sliced_gemm<Launcher, T, Tiles>}...},
           std::move(fallback)}};
}

}  // namespace inlay::gpu
