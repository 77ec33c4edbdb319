#pragma once

#include "inlay/team/barrier.hpp"
#include "routines/qr/gpu/thread_index.hpp"
#include "routines/qr/panel.hpp"

namespace inlay::qr {

/// `Executor::eliminate` for a team of 256 threads.
///
/// G, the shifted G and the top block are eliminated together, with one barrier for each column.
/// They stay in registers, cyclically over a 16 x 16 grid of threads, and a narrow panel takes the
/// last blocks of 16, so that the blocks before the pivot's are skipped at compile time.
template <class T>
class Elimination {
  using Real = RealOf<T>;
  static constexpr int side = 16;
  static constexpr int max_width = max_panel_width<T>;
  static constexpr int block_count = max_width / side;

  /// The pivot's rows and column.
  struct Lines {
    T gram_row[max_width], shifted_row[max_width], top_row[max_width], top_column[max_width];
  };

 public:
  struct Scratch {
    Lines lines[2];
    ReconstructionStep<T> steps[max_width];
    Real shifted_factors[max_width];
  };

  template <class Team>
  INLAY_FUNCTION static bool run(const Team& team, Scratch& scratch, const Panel<T>& panel,
                                 const EliminationRequest<Real>& request) {
    Elimination elimination(get_opaque_thread_index(team), panel.width);
    elimination.load_matrices(panel, request.shift);
    const bool is_definite = elimination.template eliminate_from<0>(team, scratch, request);
    barrier(team);
    if (!is_definite) return false;
    arch::keep_in_register(elimination.row_);  // or the addresses of the loads stay in registers
    arch::keep_in_register(elimination.col_);
    elimination.store_factors(scratch, panel, request.shift > 0);
    barrier(team);
    return true;
  }

 private:
  INLAY_FUNCTION Elimination(int thread, int width)
      : row_(thread % side),
        col_(thread / side),
        padding_(max_width - detail::round_up(width, side)),
        width_(width) {}

  /// Calls `function(x, y, i, j)` for element (i, j) of the panel, which is in the block (x, y).
  template <class Function>
  INLAY_FUNCTION void for_each_element(const Function& function) const {
    INLAY_UNROLL
    for (int y = 0; y < block_count; ++y) {
      INLAY_UNROLL
      for (int x = 0; x < block_count; ++x) {
        const int i = x * side + row_ - padding_, j = y * side + col_ - padding_;
        if (i >= 0 && j >= 0 && i < width_ && j < width_) function(x, y, i, j);
      }
    }
  }

  INLAY_FUNCTION void load_matrices(const Panel<T>& panel, Real shift) {
    for_each_element([&](int x, int y, int i, int j) {
      top_[x][y] = panel.a(i, j);
      if (x <= y && i <= j) gram_[x][y] = panel.gram[panel.get_index(i, j)];
    });
    INLAY_UNROLL
    for (int y = 0; y < block_count; ++y) {
      INLAY_UNROLL
      for (int x = 0; x <= y; ++x) {
        shifted_[x][y] = x == y && row_ == col_ ? gram_[x][y] * (1 + shift) : gram_[x][y];
      }
    }
  }

  template <int Block, class Team>
  INLAY_FUNCTION bool eliminate_from(const Team& team, Scratch& scratch,
                                     const EliminationRequest<Real>& request) {
    const int first = Block * side - padding_;
    const int count = first < 0 ? 0 : detail::min(+side, width_ - first);
    INLAY_NO_UNROLL
    for (int pivot = 0; pivot < count; ++pivot) {
      publish_lines<Block>(scratch.lines[pivot % 2], pivot);
      barrier(team);
      if (!update<Block>(scratch, pivot, first + pivot < request.finite_count)) return false;
    }
    if constexpr (Block + 1 < block_count) {
      return eliminate_from<Block + 1>(team, scratch, request);
    } else {
      return true;
    }
  }

  template <int Block>
  INLAY_FUNCTION void publish_lines(Lines& lines, int pivot) const {
    INLAY_UNROLL
    for (int b = Block; b < block_count; ++b) {
      if (row_ == pivot) {
        lines.gram_row[b * side + col_] = gram_[Block][b];
        lines.shifted_row[b * side + col_] = shifted_[Block][b];
        lines.top_row[b * side + col_] = top_[Block][b];
      }
      if (col_ == pivot) lines.top_column[b * side + row_] = top_[b][Block];
    }
  }

  /// The pivot's own rows and column stay unscaled until `store_factors`.
  template <int Block>
  INLAY_FUNCTION bool update(Scratch& scratch, int pivot, bool is_finite) {
    const Lines& lines = scratch.lines[pivot % 2];
    const int index = Block * side + pivot;
    const Real shifted_pivot = is_finite ? get_real(lines.shifted_row[index]) : Real(NAN);
    const auto step = ReconstructionStep<T>::make(
        is_finite ? get_real(lines.gram_row[index]) : Real(NAN), lines.top_row[index]);
    const Real shifted_factor = arch::get_reciprocal_sqrt(shifted_pivot);
    if (row_ + col_ == 0) {
      scratch.steps[index] = step;
      scratch.shifted_factors[index] = shifted_factor;
    }

    T gram_factors[block_count], shifted_factors[block_count], top_factors[block_count];
    INLAY_UNROLL
    for (int x = Block; x < block_count; ++x) {
      gram_factors[x] = -get_conjugate(lines.gram_row[x * side + row_] * step.row_factor);
      shifted_factors[x] = -get_conjugate(lines.shifted_row[x * side + row_] * shifted_factor);
      top_factors[x] = -(lines.top_column[x * side + row_] * step.column_factor);
    }
    INLAY_UNROLL
    for (int y = Block; y < block_count; ++y) {
      const T gram_element = lines.gram_row[y * side + col_] * step.row_factor;
      const T shifted_element = lines.shifted_row[y * side + col_] * shifted_factor;
      const T top_element = lines.top_row[y * side + col_] - gram_element;
      INLAY_UNROLL
      for (int x = Block; x < block_count; ++x) {
        if ((x == Block && row_ <= pivot) || (y == Block && col_ <= pivot)) continue;
        multiply_add(top_[x][y], top_factors[x], top_element);
        if (x > y) continue;
        multiply_add(gram_[x][y], gram_factors[x], gram_element);
        multiply_add(shifted_[x][y], shifted_factors[x], shifted_element);
      }
    }
    return shifted_pivot > 0 || !is_finite;
  }

  INLAY_FUNCTION void store_factors(const Scratch& scratch, const Panel<T>& panel,
                                    bool is_preconditioner) const {
    for_each_element([&](int x, int y, int i, int j) {
      if (x > y || i > j) {
        if (!is_preconditioner)
          panel.a(i, j) = top_[x][y] * scratch.steps[j + padding_].column_factor;
        return;
      }
      T element = is_preconditioner ? shifted_[x][y] * scratch.shifted_factors[i + padding_]
                                    : gram_[x][y] * scratch.steps[i + padding_].row_factor;
      if (x == y && i == j) element = T(get_real(element));
      const T factor = is_preconditioner ? element : top_[x][y] - element;
      panel.factor[panel.get_index(i, j)] = factor;
      if (is_preconditioner) return;
      panel.a(i, j) = element;
      if (x == y && i == j) panel.tau(j, 0) = -factor / get_real(element);
    });
  }

  int row_, col_, padding_, width_;
  T gram_[block_count][block_count] = {};
  T shifted_[block_count][block_count] = {};
  T top_[block_count][block_count] = {};
};

}  // namespace inlay::qr
