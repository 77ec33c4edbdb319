#pragma once

// The kernels are real. They take a complex column as two: its real and its imaginary parts.

#include <cstdint>

#include "inlay/orthogonalize.hpp"

namespace inlay::orthogonalization {

/// The real columns of X that are orthogonalized together. A wider X goes panel by panel.
inline constexpr int max_width = 16;

/// Some columns of X, which are projected against the basis and the columns of X before them.
/// Together these are the columns of Z. Extents count elements, and strides count reals.
template <class Real>
struct Panel {
  Strided<Real> basis, x, coefficients, factor;
  int* rank;
  int first_column, column_count;
  int complex_shift;     ///< 1 for complex elements, and otherwise 0
  bool completes_basis;  ///< Whether the rows suffice to replace each dependent column
  std::uint64_t seed;

  INLAY_FUNCTION int get_projection_count() const {
    return static_cast<int>(basis.cols) + first_column;
  }

  // In real columns.
  INLAY_FUNCTION int get_depth() const { return get_projection_count() << complex_shift; }
  INLAY_FUNCTION int get_width() const { return column_count << complex_shift; }

  /// The size of Z^T times the panel, which is stored by rows.
  INLAY_FUNCTION int get_product_count() const { return (get_depth() + get_width()) * get_width(); }

  /// Uniform on [-1, 1), for a real column of the panel that is replaced in `pass`.
  INLAY_FUNCTION Real make_random_value(Index row, int column, int pass) const {
    const auto key = static_cast<std::uint64_t>(get_depth() + column) << 8 | pass;
    std::uint64_t z = (seed + 1) * 0xd1b54a32d192ed03 + key * 0x8cb92ba72f3d8dd7 +
                      static_cast<std::uint64_t>(row) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return static_cast<Real>(static_cast<int>(z >> 40)) * Real(0x1p-23) - 1;
  }
};

/// Bounds on the depth and the width of the panels of a problem.
struct PanelBounds {
  int depth, width;

  explicit PanelBounds(const OrthogonalizeProblem& problem) {
    const int component_count = get_component_count(problem.x.type);
    const Index total_width = problem.x.cols * component_count;
    const Index last_offset = detail::max<Index>(total_width - 1, 0) / max_width * max_width;
    depth = static_cast<int>(problem.basis.cols * component_count + last_offset);
    width = static_cast<int>(detail::min<Index>(total_width, max_width));
  }

  std::size_t get_product_bytes() const { return sizeof(double) * (depth + width) * width; }
};

/// Calls `function(panel)` from left to right; once with no columns if X has none.
template <class Real, class Function>
void for_each_panel(const OrthogonalizeProblem& problem, const Function& function) {
  const int shift = is_complex(problem.x.type) ? 1 : 0;
  const auto as_reals = [&](const Matrix& x) {
    return Strided<Real>{static_cast<Real*>(x.data), x.rows, x.cols, x.row_stride << shift,
                         x.col_stride << shift};
  };
  const RowDistribution* const distribution = problem.distribution;
  const Index row_count = distribution != nullptr ? distribution->global_row_count : problem.x.rows;
  const auto column_count = static_cast<int>(problem.x.cols);
  int first = 0;
  do {
    function(Panel<Real>{as_reals(problem.basis), as_reals(problem.x),
                         as_reals(problem.coefficients), as_reals(problem.factor),
                         static_cast<int*>(problem.rank.data), first,
                         detail::min(column_count - first, max_width >> shift), shift,
                         row_count >= problem.basis.cols + column_count,
                         distribution != nullptr ? distribution->seed : 0});
    first += max_width >> shift;
  } while (first < column_count);
}

}  // namespace inlay::orthogonalization
