#pragma once

#include "inlay/team/barrier.hpp"
#include "inlay/team/index.hpp"
#include "inlay/team/shared_array.hpp"
#include "routines/triangular/reciprocal.hpp"

namespace inlay::triangular {

/// One team inverts a lower triangle in place, by solving X a = I from the last column to the
/// first.
template <class T>
struct InverseKernel {
  static constexpr int max_order = kernels::is_complex<T> ? 32 : 64;
  static constexpr int threads = 8 * max_order;

  /// The strict lower triangle holds a. The upper one holds the transposed sums, which divided by
  /// the diagonal give X.
  using Square = SharedArray<T, max_order, max_order + 1>;
  using Reciprocals = SharedArray<Reciprocal<T>, max_order>;
  static constexpr std::size_t scratch_bytes = scratch_size<Square, Reciprocals>();

  Strided<T> a;
  bool is_unit;

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    const Square square(team, ScratchIsSized());
    const Reciprocals reciprocals(team, ScratchIsSized());
    constexpr int step = threads / max_order;
    const int order = static_cast<int>(a.rows);
    const int row = thread_index(team) % max_order, first_col = thread_index(team) / max_order;
    const int col_end = row < order ? row : 0;
    const auto get_inverse = [&](int col) {
      return is_unit ? square(col, row) : reciprocals(col).apply(square(col, row));
    };

    constexpr int sum_count = max_order / step;
    T sums[sum_count] = {};  // of the columns first_col + u * step
    INLAY_UNROLL
    for (int u = 0; u < sum_count; ++u) {
      if (first_col + u * step < col_end) sums[u] = a(row, first_col + u * step);
    }
    if (first_col == 0 && row < order) {
      square(row, row) = T(1);
      if (!is_unit) reciprocals(row) = Reciprocal<T>::invert(a(row, row));
    }
    INLAY_UNROLL
    for (int u = 0; u < sum_count; ++u) {
      if (first_col + u * step < col_end) square(row, first_col + u * step) = -sums[u];
      sums[u] = T();
    }
    barrier(team);
    for (int k = order - 1; k > 0; --k) {
      if (row >= k && row < order) {
        const T x = get_inverse(k);
        T complete{};
        INLAY_UNROLL
        for (int u = 0; u < sum_count; ++u) {
          const int col = first_col + u * step;
          if (col < k) kernels::add_product(sums[u], x, square(k, col));
          if (col == k - 1) complete = sums[u];
        }
        if (first_col == (k - 1) % step) square(k - 1, row) = complete;
      }
      barrier(team);
    }
    for (int col = first_col; col < col_end; col += step) a(row, col) = get_inverse(col);
    if (first_col == 0 && row < order && !is_unit) a(row, row) = get_inverse(row);
  }
};

}  // namespace inlay::triangular
