#pragma once

#include "inlay/collective/static_dispatch.hpp"
#include "routines/triangular/gpu/register_columns.hpp"

namespace inlay::triangular {

/// For an order up to `Order` and many columns of b, which is a tall B with the triangle on its
/// right. A thread keeps `Columns` whole columns in registers, so b is read and written once, and
/// the lanes of a wave read each element of the triangle as a broadcast.
///
/// If the columns are contiguous, tiles pass through scratch, so that global accesses coalesce.
template <class T, int Order, int Columns, int Threads, int BlocksPerSm>
struct TallKernel {
  static constexpr int max_order = Order, threads = Threads, blocks_per_sm = BlocksPerSm;
  static constexpr int tile_cols = Threads * Columns;
  using Block = DiagonalBlock<T, Order>;
  using Registers = RegisterColumns<T, Order, Columns>;

  LowerForm<T> form;
  bool is_staged;
  Index prefetch_distance;  ///< In columns, or 0

  std::size_t get_scratch_bytes() const {
    return sizeof(Block) + sizeof(T) * get_stage_size() + 32;
  }

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    Block& block = *allocate_scratch<Block>(team, 1);
    T* const stage = allocate_scratch<T>(team, get_stage_size());
    const int thread = thread_index(team);
    const Strided<T> tile =
        form.b.block(0, Index{team.league_rank()} * tile_cols, Order, tile_cols);
    const auto load = [](T& value, const T& element) { value = element; };
    const auto store = [](const T& value, T& element) { element = value; };

    Registers x{};
    if (is_staged) {
      start_staging<Team>(tile, stage, thread);
    } else {
      visit_global(x, tile, thread, load);
    }
    const bool is_scaled = block.template load<Threads, 6>(team, thread, form, 0);
    if (is_staged) {
      if constexpr (arch::Of<Team>::copies_async) arch::Of<Team>::template wait_copies<0>();
      barrier(team);
      visit_stage(x, stage, thread, load);
    }

    prefetch_tile(Index{team.league_rank()} * tile_cols, thread);
    if (form.has_alpha) x.scale(form.alpha);
    if (form.is_solve) x.negate();
    apply_triangle(x, block, is_scaled);

    if (is_staged) {
      visit_stage(x, stage, thread, store);
      barrier(team);
      store_stage(tile, stage, thread);
    } else {
      barrier(team);  // so that the team's stores to one row reach memory together
      visit_global(x, tile, thread, store);
    }
  }

 private:
  INLAY_FUNCTION int get_order() const { return static_cast<int>(form.b.rows); }

  /// An odd pitch avoids bank conflicts between the columns of consecutive lanes. It follows the
  /// order, because unused scratch would take from L1, which asynchronous copies pass through.
  INLAY_FUNCTION int get_pitch() const { return detail::round_up(get_order(), panel_rows) + 1; }

  INLAY_FUNCTION int get_stage_size() const { return is_staged ? tile_cols * get_pitch() : 1; }

  /// Few teams are resident, and none loads while it computes. Prefetching a later team's tile into
  /// L2 keeps memory busy meanwhile.
  INLAY_FUNCTION void prefetch_tile(Index first_col, int thread) const {
    if (prefetch_distance == 0 || first_col + prefetch_distance + tile_cols > form.b.cols) return;
    const Strided<T> tile = form.b.block(0, first_col + prefetch_distance, Order, tile_cols);
    constexpr int line = 128 / sizeof(T), row_lines = tile_cols / line;
    constexpr int col_lines = detail::ceil_div(Order, line);
    INLAY_NO_UNROLL
    for (int e = thread; e < (is_staged ? col_lines * tile_cols : row_lines * get_order());
         e += Threads) {
      const int row = is_staged ? e % col_lines * line : e / row_lines;
      if (row < get_order())
        arch::prefetch(&tile(row, is_staged ? e / col_lines : e % row_lines * line));
    }
  }

  /// Calls `action(register, element)` for this thread's columns.
  template <class Action>
  INLAY_FUNCTION void visit_global(Registers& x, const Strided<T>& tile, int thread,
                                   const Action& action) const {
    INLAY_UNROLL
    for (int c = 0; c < Columns; ++c) {
      const int row_count = thread + c * Threads < tile.cols ? get_order() : 0;
      T* element = tile.data + (thread + c * Threads) * tile.col_stride;
      INLAY_UNROLL
      for (int i = 0; i < Order; ++i, element += tile.row_stride) {
        if (i < row_count) action(x.values[i][c], *element);
      }
    }
  }

  template <class Action>
  INLAY_FUNCTION void visit_stage(Registers& x, T* stage, int thread, const Action& action) const {
    INLAY_UNROLL
    for (int c = 0; c < Columns; ++c) {
      T* const column = stage + (thread + c * Threads) * get_pitch();
      // The rest of the last panel is padding, which feeds no row of b.
      kernels::unroll_up_to<0, Order / panel_rows, panel_rows>(get_order(), [&](int panel) {
        INLAY_UNROLL
        for (int i = panel * panel_rows; i < (panel + 1) * panel_rows; ++i)
          action(x.values[i][c], column[i]);
      });
    }
  }

  /// Calls `action(size, staged, staged_stride, element, stride)` for batches of this thread's part
  /// of the tile. Lanes are in memory order, and each stays in one row.
  template <class Action>
  INLAY_FUNCTION void visit_tile(const Strided<T>& tile, T* stage, int thread,
                                 const Action& action) const {
    const int order = get_order(), col_step = Threads / order;
    const int first_col = thread / order, row = thread - first_col * order;
    if (first_col >= col_step) return;
    const int count = detail::ceil_div(static_cast<int>(tile.cols) - first_col, col_step);
    const int staged_stride = col_step * get_pitch();
    const Index stride = col_step * tile.col_stride;
    T* staged = stage + first_col * get_pitch() + row;
    T* element = tile.data + row * tile.row_stride + first_col * tile.col_stride;
    kernels::for_each_batch<8>(count, [&](auto size) {
      action(size, staged, staged_stride, element, stride);
      staged += size * staged_stride;
      element += size * stride;
    });
  }

  /// All loads of a batch precede its stores, so that their latencies overlap.
  template <int Size, class FromStride, class ToStride>
  INLAY_FUNCTION static void copy_batch(const T* from, FromStride from_stride, T* to,
                                        ToStride to_stride) {
    T values[Size];
    INLAY_UNROLL
    for (int u = 0; u < Size; ++u) values[u] = from[u * from_stride];
    INLAY_UNROLL
    for (int u = 0; u < Size; ++u) to[u * to_stride] = values[u];
  }

  template <class Team>
  INLAY_FUNCTION void start_staging(const Strided<T>& tile, T* stage, int thread) const {
    using Hardware = arch::Of<Team>;
    visit_tile(tile, stage, thread,
               [](auto size, T* to, int to_stride, const T* from, Index stride) {
                 if constexpr (Hardware::copies_async) {
                   INLAY_UNROLL
                   for (int u = 0; u < size; ++u)
                     Hardware::copy_async(to + u * to_stride, from + u * stride, true);
                 } else {
                   copy_batch<decltype(size)::value>(from, stride, to, to_stride);
                 }
               });
    if constexpr (Hardware::copies_async) Hardware::commit_copies();
  }

  INLAY_FUNCTION void store_stage(const Strided<T>& tile, T* stage, int thread) const {
    visit_tile(tile, stage, thread,
               [](auto size, const T* from, int from_stride, T* to, Index stride) {
                 copy_batch<decltype(size)::value>(from, from_stride, to, stride);
               });
  }

  /// A solve takes the panels from the top, and a product from the bottom. Both use the same code
  /// for the rectangular part of a panel, which halves the size of the kernel.
  INLAY_FUNCTION void apply_triangle(Registers& x, const Block& block, bool is_scaled) const {
    const int panel_count = detail::ceil_div(get_order(), panel_rows);
    INLAY_NO_UNROLL
    for (int step = 0; step < panel_count; ++step) {
      dispatch_panel<0, Order / panel_rows>(x, block, is_scaled,
                                            form.is_solve ? step : panel_count - 1 - step);
    }
  }

  /// A binary search for `panel` in [First, End).
  template <int First, int End>
  INLAY_FUNCTION void dispatch_panel(Registers& x, const Block& block, bool is_scaled,
                                     int panel) const {
    constexpr int middle = (First + End) / 2;
    if constexpr (First + 1 == End) {
      if (!form.is_solve) x.template multiply_triangle<First>(block, form.is_unit);
      x.template add_rectangle<First>(block);
      if (form.is_solve) x.template solve_triangle<First>(block, form.is_unit, is_scaled);
    } else if (panel < middle) {
      dispatch_panel<First, middle>(x, block, is_scaled, panel);
    } else {
      dispatch_panel<middle, End>(x, block, is_scaled, panel);
    }
  }
};

}  // namespace inlay::triangular
