#pragma once

// Where the results of a reduction go.

#include <cstdint>

#include "inlay/views.hpp"

namespace inlay::detail {

/// Pinned memory is the host's; managed memory is the device's.
template <class View>
inline constexpr bool is_in_host_memory = !is_gpu<typename View::memory_space::execution_space>;

/// Whether a reduction on `ExecutionSpace` can fill `View`.
template <class ExecutionSpace, class View>
constexpr bool can_hold_results() {
  if constexpr (Kokkos::is_view<View>::value) {
    return rank_of<View> <= 1 && !std::is_const_v<typename View::value_type> &&
           is_strided_layout<typename View::array_layout> &&
           (is_in_host_memory<View> ||
            Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible);
  } else {
    return false;
  }
}

/// A column of results.
template <class T>
struct Results {
  Strided<T> column;
  bool on_host;
};

template <class View>
Results<typename View::value_type> results_in(const View& view) {
  Strided<typename View::value_type> column{view.data(), 1, 1, 1, 1};
  if constexpr (rank_of<View> == 1) {
    column.rows = static_cast<Index>(view.extent(0));
    column.row_stride = static_cast<Index>(view.stride(0));
  }
  return {column, is_in_host_memory<View>};
}

template <class T>
Results<T> result_in_scalar(T& scalar) {
  return {{&scalar, 1, 1, 1, 1}, true};
}

}  // namespace inlay::detail
