#pragma once

// Iterated Cholesky QR with projection. Pass 0 over the rows computes Z^H X. Each later pass stores
// X = (X - Q C) inv(R) and, unless it is the last, computes Z^H X of the new X from the same loads.
// Between two passes, plan_pass.hpp derives C and R from those inner products.

#include <cstddef>
#include <cstdint>

#include "routines/orthogonalize/panel.hpp"

namespace inlay::orthogonalization {

/// Finite data needs a third of these at most.
inline constexpr int max_pass_count = 32;

/// An int, because hipcc copies the padding of ColumnState through private memory.
enum class ColumnStatus : int {  // NOLINT(performance-enum-size)
  unscaled,                      ///< Its sum of squares has not yet been in range
  regular,                       ///< It has not been found dependent
  replaced,                      ///< Dependent, and replaced with random values
  zero,                          ///< Dependent, with no direction left to replace it
  not_finite,
};

struct ColumnState {
  ColumnStatus status = ColumnStatus::unscaled;
  int exponent = 0;
  double norm = 0;  ///< The input column has the norm `norm` * 2^`exponent`
};

/// What the next pass does. The default is pass 0.
struct PassControl {
  int pass_count = max_pass_count;  ///< Exact once the last pass is planned
  int subtracts_projection = 0;     ///< 0 if C is zero
  unsigned replaced_columns = 0;    ///< A bit for each real column that gets random values

  INLAY_FUNCTION bool computes_products(int pass) const { return pass + 1 < pass_count; }
};

/// The state of a panel between passes, in the memory of the execution space.
struct Iteration {
  PassControl control;
  int rank;  ///< Of the finished panels

  /// The real form of R by rows of `max_width`, with the reciprocals of its diagonal.
  double triangle[max_width * max_width];

  /// The product of the Rs so far, for input columns of norm 1.
  double total_factor[max_width * max_width];

  ColumnState columns[max_width];
};

/// The arrays in workspace. Each matrix is stored by rows.
struct IterationArrays {
  Iteration* iteration;
  double* coefficients;        ///< The real form of -C, depth x width
  double* total_coefficients;  ///< The sum of the projections so far, for input columns of norm 1
  double* products;  ///< One slot of partial sums for each task or team; the total is first

  /// Without the `products`.
  static std::size_t get_bytes(const PanelBounds& bounds) {
    return sizeof(Iteration) + 2 * sizeof(double) * bounds.depth * bounds.width;
  }

  IterationArrays(char* memory, const PanelBounds& bounds)
      : iteration(reinterpret_cast<Iteration*>(memory)),
        coefficients(reinterpret_cast<double*>(iteration + 1)),
        total_coefficients(coefficients + bounds.depth * bounds.width),
        products(total_coefficients + bounds.depth * bounds.width) {}
};

}  // namespace inlay::orthogonalization
