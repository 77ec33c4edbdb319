#pragma once

// Views of rank 0 and 1 as matrices, for support/matrices.hpp.

#include <vector>

#include "support/matrices.hpp"

namespace inlay::test {

template <class View>
auto as_column(const View& view) {
  using Column = Kokkos::View<typename View::non_const_value_type**, Kokkos::LayoutStride,
                              typename View::device_type, Kokkos::MemoryUnmanaged>;
  Kokkos::LayoutStride layout(1, 1, 1, 1);
  if constexpr (detail::rank_of<View> == 1) {
    layout = Kokkos::LayoutStride(view.extent(0), view.stride(0), 1, 1);
  }
  return Column(const_cast<typename View::non_const_value_type*>(view.data()), layout);
}

inline Entries listed(std::vector<Value> values) {
  return [values = std::move(values)](Index i, Index) { return values.at(i); };
}

template <class T = double, class... Properties>
Kokkos::View<T*, Properties...> vector(Index length, const Entries& entries) {
  const Kokkos::View<T*, Properties...> view("vector", length);
  write(as_column(view), entries);
  return view;
}

template <class T = double>
Kokkos::View<T*> vector(const std::vector<Value>& values) {
  return vector<T>(static_cast<Index>(values.size()), listed(values));
}

template <class View>
testing::AssertionResult lists(const View& view, std::vector<Value> values) {
  return has(as_column(view), listed(std::move(values)));
}

}  // namespace inlay::test
