#pragma once

#include "inlay/team/barrier.hpp"
#include "routines/qr/gpu/plan.hpp"
#include "routines/qr/gpu/thread_index.hpp"
#include "routines/qr/panel.hpp"

namespace inlay::qr {

/// A thread's part of a Gram matrix: the rows `row` + stride x and the columns `col` + stride y,
/// where row <= col < stride. Interleaved blocks keep the loads of a wave in different banks.
struct GramBlock {
  int row, col, stride;

  INLAY_FUNCTION GramBlock(int index, int width)
      : row(index), col(0), stride(detail::ceil_div(width, gram_block)) {
    while (row > col) row -= ++col;
  }
};

/// One task of a pass over a panel: it multiplies some rows by the inverse of the panel's factor,
/// computes their Gram matrix, or both, with one read and one write of each row.
template <class Team, class T>
class RowPass {
  static constexpr int sum_count = gram_block * gram_block;

 public:
  INLAY_FUNCTION RowPass(const Team& team, const Panel<T>& panel, const PanelPlan& plan, T* scratch)
      : team_(team),
        panel_(panel),
        plan_(plan),
        padded_width_(detail::round_up(panel.width, solve_block)),
        block_count_(get_partial_size(panel.width) / sum_count),
        triangle_(scratch),
        tile_(scratch + padded_width_ * padded_width_) {}

  /// For the rows from `first` to `end`. Without a `partial` it computes no Gram matrix.
  INLAY_FUNCTION void run(Index first, Index end, bool solves, T* partial) const {
    if (solves) load_triangle();
    T totals[sum_count] = {};
    INLAY_NO_UNROLL
    for (Index row = first; row < end; row += plan_.tile_rows) {
      const Strided<T> rows =
          panel_.a.block(row, 0, detail::min<Index>(plan_.tile_rows, end - row), panel_.width);
      load_tile(rows);
      barrier(team_);
      if (solves) {
        solve_tile(static_cast<int>(rows.rows));
        for_each_element(rows, 0, plan_.tile_rows,
                         [](T& in_tile, T& in_panel) { in_panel = in_tile; });
      }
      if (partial != nullptr) add_tile_gram(static_cast<int>(rows.rows), totals);
      barrier(team_);
    }
    if (partial != nullptr) store_partial(totals, partial);
  }

 private:
  /// By rows, with the reciprocals of the diagonal. Padding columns affect only each other.
  INLAY_FUNCTION void load_triangle() const {
    INLAY_NO_UNROLL
    for (int first = 0; first < panel_.width * panel_.width; first += 4 * team_size) {
      T values[4] = {};
      INLAY_UNROLL
      for (int u = 0; u < 4; ++u) {
        const int e = first + u * team_size + get_opaque_thread_index(team_);
        if (e < panel_.width * panel_.width) values[u] = panel_.factor[e];
      }
      INLAY_UNROLL
      for (int u = 0; u < 4; ++u) {
        int j = first + u * team_size + get_opaque_thread_index(team_);
        const int i = plan_.width_divisor.divmod(j);
        if (j < panel_.width) triangle_[i * padded_width_ + j] = -values[u];
      }
    }
    barrier(team_);
    if (const int j = get_opaque_thread_index(team_); j < panel_.width) {
      triangle_[j * padded_width_ + j] = -get_reciprocal(triangle_[j * padded_width_ + j]);
    }
  }

  /// Calls `function(in_tile, in_panel)` for at most `count` of this thread's elements, from its
  /// element `first` on. Consecutive lanes follow the contiguous axis of the panel.
  template <class Function>
  INLAY_FUNCTION void for_each_element(const Strided<T>& rows, int first, int count,
                                       const Function& function) const {
    const bool is_row_major = panel_.a.row_major();
    const int size = plan_.tile_rows * panel_.width;
    const int thread = get_opaque_thread_index(team_);
    for (int u = 0; u < count && (first + u) * team_size < size; ++u) {
      int outer = (first + u) * team_size + thread;
      const int inner = plan_.inner_divisor.divmod(outer);
      const int i = is_row_major ? outer : inner, j = is_row_major ? inner : outer;
      if (i < rows.rows && j < panel_.width) function(tile_[i + j * plan_.pitch], rows(i, j));
    }
  }

  INLAY_FUNCTION void load_tile(const Strided<T>& rows) const {
    using Arch = arch::Of<Team>;
    if constexpr (Arch::copies_async) {
      for_each_element(rows, 0, plan_.tile_rows, [](T& in_tile, T& in_panel) {
        Arch::copy_async(&in_tile, &in_panel, true);
      });
      Arch::commit_copies();
      Arch::template wait_copies<0>();
    } else {
      constexpr int batch = 64 / sizeof(T);
      INLAY_NO_UNROLL
      for (int first = 0; first * team_size < plan_.tile_rows * panel_.width; first += batch) {
        T values[batch] = {};
        INLAY_UNROLL
        for (int u = 0; u < batch; ++u) {
          for_each_element(rows, first + u, 1,
                           [&](T& /*in_tile*/, T& in_panel) { values[u] = in_panel; });
        }
        INLAY_UNROLL
        for (int u = 0; u < batch; ++u) {
          for_each_element(rows, first + u, 1,
                           [&](T& in_tile, T& /*in_panel*/) { in_tile = values[u]; });
        }
      }
    }
  }

  /// Substitution in blocks of columns. In each round a thread subtracts the previous block's terms
  /// from one row of a later block, and solves for that block if it is the next.
  INLAY_FUNCTION void solve_tile(int row_count) const {
    INLAY_NO_UNROLL
    for (int next = 0; next < padded_width_; next += solve_block) {
      const int block_count = next == 0 ? 1 : (padded_width_ - next) / solve_block;
      INLAY_NO_UNROLL
      for (int item = get_opaque_thread_index(team_); item < block_count * plan_.tile_rows;
           item += team_size) {
        int block = item;
        const int row = plan_.row_divisor.divmod(block);
        if (row < row_count) update_block(tile_ + row, next, next + block * solve_block);
      }
      barrier(team_);
    }
  }

  INLAY_FUNCTION void update_block(T* row, int next, int first) const {
    struct alignas(16) Factors {
      T values[solve_block];
    };
    const auto get_factors = [&](int i) -> const Factors& {
      return *reinterpret_cast<const Factors*>(triangle_ + i * padded_width_ + first);
    };
    T x[solve_block];
    INLAY_UNROLL
    for (int j = 0; j < solve_block; ++j) x[j] = row[(first + j) * plan_.pitch];
    if (next > 0) {
      INLAY_UNROLL
      for (int l = -solve_block; l < 0; ++l) {
        const T solved = row[(next + l) * plan_.pitch];
        const Factors& factors = get_factors(next + l);
        INLAY_UNROLL
        for (int j = 0; j < solve_block; ++j) multiply_add(x[j], solved, factors.values[j]);
      }
    }
    if (first == next) {
      INLAY_UNROLL
      for (int l = 0; l < solve_block; ++l) {
        const Factors& factors = get_factors(first + l);
        x[l] *= factors.values[l];
        INLAY_UNROLL
        for (int j = l + 1; j < solve_block; ++j) multiply_add(x[j], x[l], factors.values[j]);
      }
    }
    INLAY_UNROLL
    for (int j = 0; j < solve_block; ++j) row[(first + j) * plan_.pitch] = x[j];
  }

  /// The team has as many copies of all blocks as fit, and each copy takes some of the rows. A sum
  /// for each tile keeps the rounding error from growing with the height of the panel.
  INLAY_FUNCTION void add_tile_gram(int row_count, T (&totals)[sum_count]) const {
    const int copy_count = team_size / block_count_,
              copy = get_opaque_thread_index(team_) / block_count_;
    if (copy >= copy_count) return;
    const GramBlock block(get_opaque_thread_index(team_) - copy * block_count_, panel_.width);
    const T* const left = tile_ + block.row * plan_.pitch;
    const T* const right = tile_ + block.col * plan_.pitch;
    const int stride = block.stride * plan_.pitch;
    T sums[sum_count] = {};
    INLAY_NO_UNROLL
    for (int i = copy; i < row_count; i += copy_count) {
      INLAY_UNROLL
      for (int e = 0; e < sum_count; ++e) {
        multiply_add(sums[e], get_conjugate(left[i + e % gram_block * stride]),
                     right[i + e / gram_block * stride]);
      }
    }
    INLAY_UNROLL
    for (int e = 0; e < sum_count; ++e) totals[e] += sums[e];
  }

  /// Adds the copies in a tree, through scratch.
  INLAY_FUNCTION void store_partial(T (&totals)[sum_count], T* partial) const {
    constexpr int pitch = team_size / 2;
    const int thread = get_opaque_thread_index(team_);
    T* const exchange = triangle_;
    INLAY_NO_UNROLL
    for (int copy_count = team_size / block_count_; copy_count > 1;) {
      const int sender_count = copy_count / 2 * block_count_;
      copy_count -= copy_count / 2;
      if (const int slot = thread - copy_count * block_count_; slot >= 0 && slot < sender_count) {
        INLAY_UNROLL
        for (int e = 0; e < sum_count; ++e) exchange[slot + e * pitch] = totals[e];
      }
      barrier(team_);
      if (thread < sender_count) {
        INLAY_UNROLL
        for (int e = 0; e < sum_count; ++e) totals[e] += exchange[thread + e * pitch];
      }
      barrier(team_);
    }
    if (thread >= block_count_) return;
    INLAY_UNROLL
    for (int e = 0; e < sum_count; ++e) partial[thread * sum_count + e] = totals[e];
  }

  const Team& team_;
  const Panel<T>& panel_;
  const PanelPlan& plan_;
  int padded_width_;
  int block_count_;
  T* triangle_;  ///< Negated, except for the diagonal
  T* tile_;
};

}  // namespace inlay::qr
