#pragma once

#include "routines/triangular/gpu/diagonal_block.hpp"

namespace inlay::triangular {

/// `Rows` rows of `Columns` columns of b in one thread's registers, and substitution on them with
/// a DiagonalBlock. All lanes read the same element of the triangle, which is a broadcast.
template <class T, int Rows, int Columns>
struct RegisterColumns {
  using Block = DiagonalBlock<T, Rows>;

  T values[Rows][Columns];

  INLAY_FUNCTION void scale(const T& factor) {
    for_each_value([&](T& value, int /*row*/) { value = multiply(value, factor); });
  }

  INLAY_FUNCTION void negate() {
    for_each_value([](T& value, int /*row*/) { value = -value; });
  }

  /// Adds to the rows of a panel their products with all earlier panels' rows.
  template <int Panel>
  INLAY_FUNCTION void add_rectangle(const Block& block) {
    INLAY_UNROLL
    for (int k = 0; k < Panel * panel_rows; ++k) add_row<Panel>(block.get_column(Panel, k), k);
  }

  /// From negated right-hand sides to the solution.
  template <int Panel>
  INLAY_FUNCTION void solve_triangle(const Block& block, bool is_unit, bool is_scaled) {
    INLAY_UNROLL
    for (int k = Panel * panel_rows; k < (Panel + 1) * panel_rows; ++k) {
      const auto column = block.get_column(Panel, k);
      INLAY_UNROLL
      for (T& value : values[k]) {
        if (is_scaled) value *= block.get_row_scale(k);
        // Adding to +0 gives +0 for an exact cancellation.
        T solution{};
        kernels::add_product(solution, value, column.rows[k % panel_rows]);
        value = select_if_unit(is_unit, T() - value, solution);
      }
      add_row<Panel>(column, k);
    }
  }

  template <int Panel>
  INLAY_FUNCTION void multiply_triangle(const Block& block, bool is_unit) {
    INLAY_UNROLL
    for (int k = (Panel + 1) * panel_rows - 1; k >= Panel * panel_rows; --k) {
      const auto column = block.get_column(Panel, k);
      add_row<Panel>(column, k);
      INLAY_UNROLL
      for (T& value : values[k]) {
        value = select_if_unit(is_unit, value, multiply(value, column.rows[k % panel_rows]));
      }
    }
  }

  template <int Panel = 0>
  INLAY_FUNCTION void solve_panels(const Block& block, bool is_unit, bool is_scaled) {
    add_rectangle<Panel>(block);
    solve_triangle<Panel>(block, is_unit, is_scaled);
    if constexpr ((Panel + 1) * panel_rows < Rows)
      solve_panels<Panel + 1>(block, is_unit, is_scaled);
  }

  template <int Panel = Rows / panel_rows - 1>
  INLAY_FUNCTION void multiply_panels(const Block& block, bool is_unit) {
    multiply_triangle<Panel>(block, is_unit);
    add_rectangle<Panel>(block);
    if constexpr (Panel > 0) multiply_panels<Panel - 1>(block, is_unit);
  }

 private:
  /// Multiplying by a complex 1 would turn an infinity into NaN. This selects by component, because
  /// Clang sinks arithmetic below branches, which keeps all loaded elements live and spills.
  INLAY_FUNCTION static T select_if_unit([[maybe_unused]] bool is_unit,
                                         [[maybe_unused]] const T& unit_result, const T& product) {
    if constexpr (kernels::is_complex<T>) {
      const kernels::RealOf<T> components[] = {unit_result.real(), unit_result.imag(),
                                               product.real(), product.imag()};
      return T(is_unit ? +components[0] : +components[2],
               is_unit ? +components[1] : +components[3]);
    } else {
      return product;
    }
  }

  template <class Action>
  INLAY_FUNCTION void for_each_value(const Action& action) {
    INLAY_UNROLL
    for (int e = 0; e < Rows * Columns; ++e) action(values[e / Columns][e % Columns], e / Columns);
  }

  /// Adds multiples of row k to the rows of a panel that are below it.
  template <int Panel>
  INLAY_FUNCTION void add_row(const typename Block::PanelColumn column, int k) {
    INLAY_UNROLL
    for (int e = 0; e < panel_rows * Columns; ++e) {
      const int row = Panel * panel_rows + e / Columns, c = e % Columns;
      if (row > k) kernels::add_product(values[row][c], column.rows[e / Columns], values[k][c]);
    }
  }
};

}  // namespace inlay::triangular
