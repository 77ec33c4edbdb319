#pragma once

#include "inlay/team/barrier.hpp"
#include "inlay/team/index.hpp"
#include "inlay/team/shared_array.hpp"
#include "routines/triangular/lower_form.hpp"
#include "routines/triangular/reciprocal.hpp"

namespace inlay::triangular {

inline constexpr int panel_rows = 4;

/// Uninitialized scratch for a `count` that is known only at run time.
template <class T, class Team>
INLAY_FUNCTION T* allocate_scratch(const Team& team, int count) {
  return static_cast<T*>(arch::Of<Team>::assume_in_scratch(
      team.team_scratch(0).get_shmem_aligned(count * sizeof(T), 16)));
}

/// A lower triangle of up to `Order` rows in scratch, padded with the identity. It is packed in
/// panels of `panel_rows` rows, each column-major and cut after its last diagonal element.
///
/// For a solve the diagonal holds the negated reciprocals, so that substitution on negated
/// right-hand sides only multiplies and adds. Rows whose reciprocal is out of range are scaled.
template <class T, int Order>
class DiagonalBlock {
 public:
  /// Aligned for vector loads.
  struct alignas(16) PanelColumn {
    T rows[panel_rows];
  };

  using Real = kernels::RealOf<T>;

  INLAY_FUNCTION const PanelColumn& get_column(int panel, int j) const {
    return columns_[get_offset(panel) + j];
  }

  /// The factor by which the residual of row `i` is scaled before the multiplication by the
  /// diagonal.
  INLAY_FUNCTION Real get_row_scale(int i) const { return row_scales_[i]; }

  /// `Threads` threads, of which this is number `thread`, load the block of `form.a` that starts at
  /// (first, first), each with at most `MaxBatch` loads in flight. The whole team must call it. It
  /// ends with a barrier, and returns whether any of the team's blocks has a scaled row.
  template <int Threads, int MaxBatch, class Team>
  INLAY_FUNCTION bool load(const Team& team, int thread, const LowerForm<T>& form, int first) {
    static_assert(Threads >= Order, "inlay::DiagonalBlock: Threads must be at least Order");
    const Strided<const T> a = form.a.block(first, first, Order, Order);
    const int order = static_cast<int>(a.rows);
    T diagonal(1);
    if (thread < order && !form.is_unit) diagonal = a(thread, thread);

    // The mirrored mapping of a row-major source starts from the opposite corner.
    const bool is_mirrored = form.is_a_row_major;
    const T* const corner =
        a.data + (is_mirrored ? (Order - 1) * (a.row_stride + a.col_stride) : 0);
    const Index fast_stride = is_mirrored ? -a.col_stride : a.row_stride;
    const Index slow_stride = is_mirrored ? -a.row_stride : a.col_stride;

    // Columns `run` and Order - 1 - `run` of the strict triangle share Order consecutive threads.
    constexpr int run_step = Threads / Order, run_count = Order / 2;
    constexpr int batch_count = detail::ceil_div(run_count, run_step * MaxBatch);
    constexpr int batch_size = detail::ceil_div(run_count, run_step * batch_count);
    const int position = thread % Order;
    int run = thread < run_step * Order ? thread / Order : run_count;
    const T* long_part = corner + position * fast_stride + run * slow_stride;
    const T* short_part =
        corner + (Order - run + position) * fast_stride + (Order - 1 - run) * slow_stride;
    const auto locate = [&](int current) {
      const int i = position > current ? position : Order - current + position;
      const int j = position > current ? current : Order - 1 - current;
      return Slot{is_mirrored ? Order - 1 - j : i, is_mirrored ? Order - 1 - i : j,
                  position != current && current < run_count};
    };
    INLAY_NO_UNROLL
    for (int batch = 0; batch < batch_count; ++batch, run += batch_size * run_step) {
      T values[batch_size] = {};
      INLAY_UNROLL
      for (int u = 0; u < batch_size; ++u) {
        const Slot slot = locate(run + u * run_step);
        const T* const source = position > run + u * run_step ? long_part : short_part;
        if (slot.is_used && slot.i < order) values[u] = *source;
        long_part += run_step * slow_stride;
        short_part -= run_step * (fast_stride + slow_stride);
      }
      INLAY_UNROLL
      for (int u = 0; u < batch_size; ++u) {
        const Slot slot = locate(run + u * run_step);
        if (slot.is_used)
          get_element(slot.i, slot.j) = kernels::conjugate_if(a.conjugate, values[u]);
      }
    }

    Reciprocal<T> factor{kernels::conjugate_if(a.conjugate, diagonal), 1};
    if (thread < Order) {
      if (form.is_solve && !form.is_unit) factor = Reciprocal<T>::invert(factor.value);
      get_element(thread, thread) = form.is_solve ? -factor.value : factor.value;
      row_scales_[thread] = factor.scale;
    }
    return barrier_any(team, factor.scale != 1);
  }

 private:
  struct Slot {
    int i, j;
    bool is_used;
  };

  INLAY_FUNCTION static constexpr int get_offset(int panel) {
    return panel * (panel + 1) * (panel_rows / 2);
  }

  INLAY_FUNCTION T& get_element(unsigned i, int j) {
    return columns_[get_offset(static_cast<int>(i / panel_rows)) + j].rows[i % panel_rows];
  }

  PanelColumn columns_[Order * (Order / panel_rows + 1) / 2];
  Real row_scales_[Order];
};

}  // namespace inlay::triangular
