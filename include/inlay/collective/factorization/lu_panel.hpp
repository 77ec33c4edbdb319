#pragma once

// LU factorization with partial pivoting by one team, or one cluster, in registers.

#include "inlay/arch/aligned_copy.hpp"
#include "inlay/collective/factorization/lu_exchange.hpp"
#include "inlay/collective/static_dispatch.hpp"

namespace inlay::kernels {

/// The matrix [a b], of which a is factored. The columns of b become inverse(L) P^T b, and a must
/// be square if there are any.
template <class T>
struct LuOperands {
  Strided<T> a;
  Strided<T> b{};

  /// Receives the pivot rows, counted from status.offset + 1. Without data there is no pivoting.
  Strided<int> pivots{};
  PanelStatus status{};

  INLAY_FUNCTION bool has_pivots() const { return pivots.data != nullptr; }
  INLAY_FUNCTION int get_step_count() const {
    return static_cast<int>(detail::min(a.rows, a.cols));
  }
  INLAY_FUNCTION int get_column_count() const { return static_cast<int>(a.cols + b.cols); }

  INLAY_FUNCTION T& operator()(int row, int col) const {
    return col < a.cols ? a(row, col) : b(row, col - a.cols);
  }
};

/// `Shape::width` columns of a matrix, with all their rows. A thread owns whole rows, and rows are
/// not swapped: each carries its position in LAPACK's order. L and U are stored as they are
/// computed, in the rows where they started, and `move_rows` permutes them at the end.
///
/// The team has whole waves, 32 to 256 threads, and `scratch_bytes` of level-0 scratch. Every
/// thread of the cluster makes the same calls.
template <class Shape>
class LuPanel {
  using T = typename Shape::Element;
  using Real = RealOf<T>;
  using Exchange = LuExchange<Shape>;
  using Cluster = typename Shape::Cluster;
  static constexpr int row_count = Shape::rows_per_thread;
  static constexpr int width = Shape::width, depth = Shape::depth;

  static constexpr int vector_size = 16 / sizeof(T);

  /// A step skips finished columns in groups of this many.
  static constexpr int group_width = detail::min(width, sizeof(T) > 8 ? 8 : 16);

 public:
  static constexpr std::size_t scratch_bytes = scratch_size<typename Exchange::Scratch>();

  /// In a cluster, a cluster barrier must follow.
  template <class Team>
  INLAY_FUNCTION LuPanel(const Team& team, const LuOperands<T>& operands)
      : operands_(operands),
        exchange_(team),
        first_row_(Cluster::rank(team) * team.team_size() + thread_index(team)),
        row_step_(Cluster::size * team.team_size()),
        own_row_(&operands.a(detail::min<Index>(first_row_, operands.a.rows - 1), 0)),
        row_increment_(row_step_ * operands.a.row_stride) {
    INLAY_UNROLL
    for (int i = 0; i < row_count; ++i) {
      positions_[i] = get_row(i) < operands.a.rows ? get_row(i) : -1;
    }
  }

  INLAY_FUNCTION void select_columns(int first_col) {
    first_col_ = first_col;
    col_count_ = detail::min(+width, operands_.get_column_count() - first_col);
    const int col = first_col + detail::min(first_row_, col_count_ - 1);
    own_column_ = &operands_(0, col);
    if (operands_.has_pivots() && col < operands_.get_step_count())
      own_pivot_ = &operands_.pivots(col, 0);
    own_column_stride_ = (col < operands_.a.cols ? operands_.a : operands_.b).row_stride;
  }

  INLAY_FUNCTION void load() {
    INLAY_UNROLL
    for (int e = 0; e < row_count * width; ++e) values_[e % row_count][e / row_count] = T();
    for_each_element([&](int i) { return positions_[i] >= 0 ? get_row(i) : -1; },
                     [](T& value, const T& element) { value = element; });
  }

  /// Applies up to `depth` elimination steps of earlier panels, from `first_step` on.
  template <class Team>
  INLAY_FUNCTION void update(const Team& team, int first_step) {
    const int count = detail::min(+depth, operands_.get_step_count() - first_step);
    T multipliers[row_count][depth];
    const T* const l = own_row_ + first_step * operands_.a.col_stride;
    INLAY_UNROLL
    for (int e = 0; e < row_count * depth; ++e) {
      const int i = e % row_count, k = e / row_count;
      const bool is_needed = positions_[i] >= first_step && k < count;
      multipliers[i][k] = is_needed ? l[i * row_increment_ + k * operands_.a.col_stride] : T();
    }
    replay_pivots(first_step, count);

    INLAY_UNROLL
    for (int i = 0; i < row_count; ++i) {
      if (positions_[i] < first_step || positions_[i] >= first_step + count) continue;
      auto& pivot_row = exchange_.get_local_row(positions_[i] - first_step);
      arch::store_aligned<width, Real>(pivot_row.values, values_[i]);
      arch::store_aligned<depth, Real>(pivot_row.multipliers, multipliers[i]);
      pivot_row.row = get_row(i);
      pivot_row.step = positions_[i];
    }
    solve_for_u_rows(team, exchange_.gather_rows(team, first_step, count), count);

    // No team may send the next pivot rows while another still reads these.
    const auto token = Cluster::template signal<ClusterOrder::relaxed>(team);
    const auto& u_rows = exchange_.get_u_rows();
    INLAY_UNROLL
    for (int group = 0; group < depth * width; group += vector_size) {
      T u[vector_size];
      arch::load_aligned<vector_size, Real>(u, &u_rows[group / width][group % width]);
      INLAY_UNROLL
      for (int e = 0; e < vector_size * row_count; ++e) {
        const int i = e % row_count, c = e / row_count;
        add_product(values_[i][group % width + c], -multipliers[i][group / width], u[c]);
      }
    }
    Cluster::wait(token);
  }

  /// Eliminates column `step` of the matrix, the first unfinished one of this panel. The update
  /// shifts the registers by one column, so that a loop over the steps need not be unrolled.
  template <class Team>
  INLAY_FUNCTION void eliminate(const Team& team, int step) {
    const int remaining = first_col_ + col_count_ - step;
    T* const l = own_row_ + step * operands_.a.col_stride;
    store_wave_candidate(team, step, remaining);
    const auto& pivot_row = exchange_.select_pivot(team);
    const auto pivot = static_cast<int>(~pivot_row.key.priority);
    const PivotDivisor<T> divisor = pivot_row.divisor;
    const int own_col = first_col_ + first_row_ - step;
    const T own_value = convert<T>(pivot_row.values[static_cast<unsigned>(own_col) % width]);
    T* const own_element = own_column_ + pivot_row.row * own_column_stride_;
    swap_positions(step, pivot);

    T multipliers[row_count];
    INLAY_UNROLL
    for (int i = 0; i < row_count; ++i) {
      multipliers[i] = divisor.divide(values_[i][0]);
    }
    unroll_up_to<0, width / group_width, group_width>(remaining, [&](int group) {
      T u[group_width];
      arch::load_aligned<group_width, Real>(u, pivot_row.values + group * group_width);
      INLAY_UNROLL
      for (int e = 0; e < group_width * row_count; ++e) {
        const int i = e % row_count, c = group * group_width + e / row_count;
        if (c == 0) continue;
        values_[i][c - 1] = values_[i][c];
        add_product(values_[i][c - 1], -multipliers[i], u[e / row_count]);
      }
    });

    INLAY_UNROLL
    for (int i = 0; i < row_count; ++i) {
      if (positions_[i] > step) l[i * row_increment_] = multipliers[i];
    }
    if (own_col >= 0 && own_col < remaining) *own_element = own_value;
    if (own_col == 0 && own_pivot_ != nullptr) *own_pivot_ = operands_.status.offset + pivot + 1;
    if (own_col == 0 && divisor.is_zero()) operands_.status.report_failure(step);
  }

  /// `positions` has one element for each row.
  INLAY_FUNCTION void store_positions(int* positions) const {
    INLAY_UNROLL
    for (int i = 0; i < row_count; ++i) {
      if (positions_[i] >= 0) positions[get_row(i)] = positions_[i];
    }
  }

  INLAY_FUNCTION void load_positions(const int* positions) {
    INLAY_UNROLL
    for (int i = 0; i < row_count; ++i) {
      if (positions_[i] >= 0) positions_[i] = positions[get_row(i)];
    }
  }

  /// Moves the rows of these columns, in memory, to their positions.
  template <class Team>
  INLAY_FUNCTION void move_rows(const Team& team) {
    load();
    Cluster::wait(Cluster::signal(team));
    for_each_element([&](int i) { return positions_[i] != get_row(i) ? positions_[i] : -1; },
                     [](const T& value, T& element) { element = value; });
  }

 private:
  INLAY_FUNCTION int get_row(int i) const { return first_row_ + i * row_step_; }

  /// Calls `visit(register, element)` for each row i of this thread and the row `locate_row(i)` in
  /// memory, unless that is negative. This code runs once, from a cold instruction cache, so a and
  /// b share it and it has no multiplication for each element.
  template <class LocateRow, class Visit>
  INLAY_FUNCTION void for_each_element(const LocateRow& locate_row, const Visit& visit) {
    const auto& [a, b, pivots, status] = operands_;
    const int a_count = static_cast<int>(a.cols) - first_col_;
    INLAY_NO_UNROLL
    for (int first = 0; first < col_count_;) {
      const bool is_in_a = first < a_count;
      const int end = is_in_a ? detail::min(a_count, col_count_) : col_count_;
      T* const data = is_in_a ? +a.data : +b.data;
      const Index row_stride = is_in_a ? +a.row_stride : +b.row_stride;
      const Index col_stride = is_in_a ? +a.col_stride : +b.col_stride;
      INLAY_UNROLL
      for (int i = 0; i < row_count; ++i) {
        const int row = locate_row(i);
        if (row < 0) continue;
        Index offset = row * row_stride + (is_in_a ? first_col_ : -a_count) * col_stride;
        INLAY_UNROLL
        for (int c = 0; c < width; ++c, offset += col_stride) {
          if (c >= first && c < end) visit(values_[i][c], data[offset]);
        }
      }
      first = end;
    }
  }

  INLAY_FUNCTION void swap_positions(int first, int second) {
    INLAY_UNROLL
    for (int& position : positions_) {
      position = position == second ? first : position == first ? second : position;
    }
  }

  INLAY_FUNCTION void replay_pivots(int first_step, int count) {
    if (!operands_.has_pivots()) return;
    INLAY_UNROLL
    for (int k = 0; k < depth; ++k) {
      const int step = first_step + k;
      const int stored = operands_.pivots(detail::min(step, first_step + count - 1), 0);
      swap_positions(step, k < count ? stored - operands_.status.offset - 1 : step);
    }
  }

  /// Forward substitution on the pivot rows, with one thread for each column.
  template <class Team>
  INLAY_FUNCTION void solve_for_u_rows(const Team& team, const typename Exchange::PivotRow* rows,
                                       int count) {
    const int c = thread_index(team);
    if (c >= width) return;
    T u[depth];
    INLAY_UNROLL
    for (int k = 0; k < depth; ++k) {
      T multipliers[depth];
      arch::load_aligned<depth, Real>(multipliers, rows[k].multipliers);
      u[k] = rows[k].values[c];
      INLAY_UNROLL
      for (int l = 0; l < k; ++l) add_product(u[k], -multipliers[l], u[l]);
    }
    const bool stores = first_row_ < col_count_;
    INLAY_UNROLL
    for (int k = 0; k < depth; ++k) {
      exchange_.get_u_rows()[k][c] = u[k];
      if (stores && k < count) own_column_[rows[k].row * own_column_stride_] = u[k];
    }
  }

  template <class Team>
  INLAY_FUNCTION void store_wave_candidate(const Team& team, int step, int remaining) {
    const int last_position = operands_.has_pivots() ? INT32_MAX : step;
    PivotKey key;
    T value = values_[0][0];
    int best = 0;
    INLAY_UNROLL
    for (int i = 0; i < row_count; ++i) {
      // Of equal magnitudes the lowest position wins, as in LAPACK.
      PivotKey other = PivotKey::make(values_[i][0], ~static_cast<std::uint32_t>(positions_[i]));
      if (positions_[i] < step || positions_[i] > last_position) other.high = 0;
      const bool is_better = i == 0 || key.is_below(other);
      key = {is_better ? +other.high : +key.high, is_better ? +other.low : +key.low,
             is_better ? +other.priority : +key.priority};
      value = select_value(is_better, values_[i][0], value);
      best = is_better ? i : best;
    }
    // Every lane inverts its own candidate, which overlaps with the search.
    const PivotDivisor<T> divisor(value);
    if (thread_index(team) % wave_size<Team> != key.find_best_lane(team)) return;

    auto& candidate = exchange_.get_wave_candidate(team);
    candidate.key = key;
    candidate.row = get_row(best);
    INLAY_UNROLL
    for (int i = 0; i < row_count; ++i) {
      if (i != best) continue;
      unroll_up_to<0, width / group_width, group_width>(remaining, [&](int group) {
        const int c = group * group_width;
        arch::store_aligned<group_width, Real>(candidate.values + c, values_[i] + c);
      });
    }
    candidate.divisor = divisor;
  }

  const LuOperands<T>& operands_;
  Exchange exchange_;
  int first_row_, row_step_;
  T* own_row_;           ///< The start of this thread's first row
  Index row_increment_;  ///< From one of its rows to the next
  int first_col_ = 0, col_count_ = 0;

  /// Thread c of the cluster stores the elements of U in column c of the panel, and its pivot.
  int* own_pivot_ = nullptr;
  T* own_column_ = nullptr;
  Index own_column_stride_ = 0;

  int positions_[row_count];  ///< -1 beyond the matrix
  T values_[row_count][width];
};

/// getrf of a matrix with at most `Shape::width` columns, those of b included, and
/// `Shape::rows_per_thread` rows for each thread. See LuPanel for the launch.
template <class Shape, class Team>
INLAY_FUNCTION void factor_lu(const Team& team,
                              const LuOperands<typename Shape::Element>& operands) {
  using Cluster = typename Shape::Cluster;
  LuPanel<Shape> panel(team, operands);
  panel.select_columns(0);
  panel.load();
  if (Cluster::rank(team) == 0 && thread_index(team) == 0) operands.status.initialize();
  if constexpr (Cluster::size > 1) Cluster::wait(Cluster::signal(team));
  INLAY_NO_UNROLL
  for (int step = 0; step < operands.get_step_count(); ++step) panel.eliminate(team, step);
  Cluster::wait(Cluster::signal(team));
  if (operands.has_pivots()) panel.move_rows(team);
}

}  // namespace inlay::kernels
