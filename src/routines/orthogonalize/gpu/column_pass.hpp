#pragma once

#include <cmath>

#include "inlay/team/barrier.hpp"
#include "inlay/team/wave.hpp"
#include "routines/orthogonalize/gpu/plan.hpp"
#include "routines/orthogonalize/gpu/tile.hpp"

namespace inlay::orthogonalization {

/// A team's part of one pass, for one real column and a column-major basis. The basis stays in
/// registers from the update to the products: each group of threads takes some of its columns, and
/// the groups add their partial updates through scratch.
template <class Real>
class ColumnPass {
  static constexpr int max_columns = 16;  // of a thread
  static constexpr int min_group_size = 32, max_group_count = team_size / min_group_size;
  static constexpr int rows_per_thread = 8 / sizeof(Real);

  struct Scratch {
    Real coefficients[max_group_count][max_columns];
    Real partial_updates[2][rows_per_thread]
                        [team_size];  ///< Two buffers, for one barrier in each step
    double sums[max_group_count][max_columns + 1];
  };

 public:
  static constexpr bool is_compiled = true, takes_complex = false;

  static bool can_run(const Panel<Real>& panel, const GpuPlan& plan) {
    return panel.complex_shift == 0 && panel.x.cols == 1 && !panel.basis.row_major() &&
           panel.basis.cols <= max_group_count * max_columns &&
           sizeof(Scratch) <= static_cast<std::size_t>(plan.scratch_bytes);
  }

  template <class Team>
  INLAY_FUNCTION static void run(const Team& team, const Panel<Real>& panel,
                                 const GpuPlan& /*plan*/, const IterationArrays& arrays,
                                 char* memory, const PassPart& work) {
    Scratch& scratch = *reinterpret_cast<Scratch*>(memory);
    const bool multiplies = work.control.computes_products(work.pass);
    const bool projects = work.control.subtracts_projection != 0;
    const int depth = multiplies || projects ? panel.get_depth() : 0;
    int group_count = 1;
    while (group_count * max_columns < depth) group_count *= 2;
    const int group_size = team_size / group_count;
    const int group_columns = detail::ceil_div(depth, group_count);

    const int thread = thread_index(team), member = thread % group_size;
    const int group = thread / group_size, first_column = group * group_columns;
    const int column_count = detail::min(group_columns, depth - first_column);
    if (member < max_columns) {
      scratch.coefficients[group][member] =
          projects && member < column_count
              ? static_cast<Real>(arrays.coefficients[first_column + member])
              : 0;
    }
    const Real reciprocal = work.pass == 0 ? 1 : static_cast<Real>(arrays.iteration->triangle[0]);
    barrier(team);

    Real sums[max_columns + 1] = {};  // The last is that of the squares.
    const int step_rows = group_size * rows_per_thread;
    const auto step_count =
        static_cast<int>(detail::ceil_div(work.end_row - work.first_row, step_rows));
    INLAY_NO_UNROLL
    for (int step = 0; step < step_count; ++step) {
      const Index first_row = work.first_row + member +
                              Index{work.is_reversed() ? step_count - 1 - step : step} * step_rows;
      Real basis[rows_per_thread][max_columns], values[rows_per_thread];
      INLAY_UNROLL
      for (int r = 0; r < rows_per_thread; ++r) {
        const Index row = first_row + r * group_size;
        const int valid_count = row < work.end_row ? column_count : 0;
        values[r] = group == 0 && row < work.end_row ? panel.x(row, 0) : 0;
        const Real* source =
            panel.basis.data + row * panel.basis.row_stride + first_column * panel.basis.col_stride;
        INLAY_UNROLL
        for (int l = 0; l < max_columns; ++l, source += panel.basis.col_stride) {
          basis[r][l] = l < valid_count ? *source : 0;
        }
      }
      INLAY_UNROLL
      for (int r = 0; r < rows_per_thread; ++r) {
        if (projects) {
          INLAY_UNROLL
          for (int l = 0; l < max_columns; ++l) {
            values[r] = std::fma(basis[r][l], scratch.coefficients[group][l], values[r]);
          }
        }
        scratch.partial_updates[step % 2][r][thread] = values[r];
      }
      if (group_count > 1) barrier(team);
      INLAY_UNROLL
      for (int r = 0; r < rows_per_thread; ++r) {
        const Index row = first_row + r * group_size;
        if (row >= work.end_row) continue;
        Real value = 0;
        for (int other = member; other < team_size; other += group_size) {
          value += scratch.partial_updates[step % 2][r][other];
        }
        value = work.control.replaced_columns != 0 ? panel.make_random_value(row, 0, work.pass)
                                                   : value * reciprocal;
        if (group == 0 && work.pass > 0) panel.x(row, 0) = value;
        INLAY_UNROLL
        for (int l = 0; l < max_columns; ++l) sums[l] = std::fma(basis[r][l], value, sums[l]);
        sums[max_columns] = std::fma(value, value, sums[max_columns]);
      }
    }
    if (multiplies) store_products(team, scratch, sums, depth, group_count, work.products);
  }

 private:
  template <class Team>
  INLAY_FUNCTION static void store_products(const Team& team, Scratch& scratch,
                                            const Real (&sums)[max_columns + 1], int depth,
                                            int group_count, double* products) {
    const int thread = thread_index(team), group_columns = detail::ceil_div(depth, group_count);
    INLAY_UNROLL
    for (int l = 0; l <= max_columns; ++l) {
      Real sum = sums[l];
      INLAY_UNROLL
      for (int mask = 1; mask < min_group_size; mask *= 2) sum += wave_exchange(team, sum, mask);
      if (thread % min_group_size == 0) scratch.sums[thread / min_group_size][l] = sum;
    }
    barrier(team);
    if (thread > depth) return;
    const int part_count = max_group_count / group_count;
    const int group = thread == depth ? 0 : thread / group_columns;
    const int l = thread == depth ? max_columns : thread % group_columns;
    double sum = 0;
    for (int part = 0; part < part_count; ++part) sum += scratch.sums[group * part_count + part][l];
    products[thread] = sum;
  }
};

}  // namespace inlay::orthogonalization
