#include "routines/syrk/merge.hpp"

#include "inlay/detail/type_dispatch.hpp"
#include "routines/syrk/compositions.hpp"
#include "routines/syrk/host/tall.hpp"
#include "routines/syrk/routine_traits.hpp"
#include "runtime/host_threads.hpp"

namespace inlay {
namespace {

/// A square stays in L1 while it is transposed.
constexpr Index merge_side = 16;

/// `element` is passed by value, so that its members cannot alias the stores.
template <bool IsPartial, class T>
void merge_square(const kernels::MergeElement<T> element, Index row, Index col) {
  kernels::RealOf<T> square[kernels::Number<T>::component_count][merge_side][merge_side];
  constexpr int last = kernels::Number<T>::component_count - 1;
  for (Index j = 0; j < merge_side; ++j) {
    for (Index i = 0; i < merge_side; ++i) {
      if (IsPartial && !element.has_element(row + i, col + j)) continue;
      const T sum = element.template load_sum<IsPartial>(row + i, col + j);
      for (int c = 0; c <= last; ++c) square[c][i][j] = kernels::Number<T>::get_component(sum, c);
      element.store_direct(row + i, col + j, sum);
    }
  }
  for (Index i = 0; i < merge_side; ++i) {
    for (Index j = 0; j < merge_side; ++j) {
      if (IsPartial && !element.has_element(row + i, col + j)) continue;
      element.template store_mirrored<IsPartial>(
          row + i, col + j,
          kernels::Number<T>::from_components(square[0][i][j], square[last][i][j]));
    }
  }
}

/// A task is a strip of columns. `merge.part` is Part::lower or Part::full.
template <class T>
void merge_on_host(const Context& context, const Merge& merge) {
  static const std::string& label = *new std::string("inlay::gemm mirror");
  constexpr Index side = merge_side;
  const Index row_count = merge.sums.rows, column_count = merge.sums.cols;
  const kernels::MergeElement<T> element(merge);
  const auto task = [&](Index strip, char* /*scratch*/) {
    const Index col = strip * side;
    for (Index row = merge.part == Part::lower ? col : 0; row < row_count; row += side) {
      if (row == col || row + side > row_count || col + side > column_count) {
        merge_square<true>(element, row, col);
      } else {
        merge_square<false>(element, row, col);
      }
    }
  };
  const double cycles = 3. * static_cast<double>(row_count * column_count);
  host::for_each_task(label, context.space, {host::choose_thread_count(context.space, cycles)},
                      detail::ceil_div(column_count, side), 1, task);
}

}  // namespace

void RoutineTraits<SyrkProblem>::add_host_components(Registry& registry) {
  gram::add_tall_components(registry);
  for_each_blas_type(
      [&]<class T>(T /*zero*/) { add_host_compositions(registry, type_of<T>, &merge_on_host<T>); });
}

}  // namespace inlay
