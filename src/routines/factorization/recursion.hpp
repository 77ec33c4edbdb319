#pragma once

// The recursive drivers that host and GPU share. Almost all of their flops are in nested calls of
// GEMM, herk and trsm; a back end supplies the panel kernels and the row interchanges.

#include "inlay/factorization_problem.hpp"

namespace inlay::factorization {

/// Null for an empty `info`, whatever its data pointer.
inline int* get_info_pointer(const Matrix& info) {
  return info.empty() ? nullptr : static_cast<int*>(info.data);
}

/// LAPACK's laswp: for each i in [first, first + count), rows i and pivots(i) - 1 are swapped. A
/// pivot outside the matrix swaps nothing.
struct RowSwaps {
  Matrix pivots;
  Index first = 0;
  Index count = 0;
  bool is_reversed = false;  ///< Whether i decreases, which gives the inverse permutation
};

class RowSwapper {
 public:
  /// `x` has all the rows that the pivots refer to. If `info` is not null, it is set to zero.
  virtual void swap_rows(const RowSwaps& swaps, const Matrix& x, int* info) const = 0;

 protected:
  ~RowSwapper() = default;
};

class CholeskyKernels {
 public:
  /// The most columns that `factor_panel` is to take if there are `row_count` rows.
  virtual Index get_panel_width(Index row_count) const = 0;

  /// Whether `factor_panel` takes more rows than columns. Otherwise trsm solves for those rows.
  virtual bool takes_tall_panels() const { return false; }

  /// Factors the lower trapezoid of `panel`, which starts at (offset, offset) of the whole matrix.
  /// The panel at offset 0 initializes `info`, and the first failure sets it. Returns false if the
  /// host knows of a failure, which ends the factorization.
  virtual bool factor_panel(const Matrix& panel, Index offset) const = 0;

 protected:
  ~CholeskyKernels() = default;
};

class LuKernels : public RowSwapper {
 public:
  /// The most columns that `factor_panel` is to take if there are `row_count` rows.
  virtual Index get_panel_width(Index row_count) const = 0;

  /// Factors `panel`, which starts at (offset, offset) of the whole matrix, has all the rows below,
  /// and is not wider than tall. It swaps rows within the panel, and stores the pivots, relative to
  /// the whole matrix, from pivots(offset) on. `info` is as for CholeskyKernels.
  virtual void factor_panel(const Matrix& panel, Index offset) const = 0;

 protected:
  ~LuKernels() = default;
};

void factor_recursively(const Context& context, const CholeskyProblem& problem,
                        const CholeskyKernels& kernels);

/// Factors problem.a, and ignores problem.b.
void factor_recursively(const Context& context, const LuProblem& problem, const LuKernels& kernels);

/// The second half of gesv.
FactoredSolveProblem make_solve_problem(const LuProblem& problem);

void solve_with_factors(const Context& context, const FactoredSolveProblem& problem,
                        const RowSwapper& swapper);

/// b = inverse(a) b for the triangle `part` of a.
void solve_triangular(const Context& context, const char* caller, Part part, const Matrix& a,
                      const Matrix& b);

}  // namespace inlay::factorization
