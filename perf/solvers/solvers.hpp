#pragma once

#include <cstdint>
#include <memory>

namespace perf {

/// A solver with its problem and all its memory.
class Solver {
 public:
  static constexpr double tolerance = 1e-8;
  static constexpr int max_iteration_count = 1000;

  virtual ~Solver() = default;

  /// Solves from the start to `tolerance`, and returns the number of iterations.
  virtual int solve() = 0;

  /// The largest relative residual of a column, computed again from the solution.
  virtual double compute_residual() = 0;
};

std::unique_ptr<Solver> make_cg(std::int64_t order);

/// A `width` of 1 is GMRES(50) on gemv and nrm2. Any other is block GMRES, restarted after 10
/// blocks, on gemm and CholeskyQR2. Both orthogonalize by classical Gram-Schmidt, twice.
std::unique_ptr<Solver> make_gmres(std::int64_t order, int width);

/// The lowest `width` eigenpairs, on an orthonormal basis.
std::unique_ptr<Solver> make_lobpcg(std::int64_t order, int width);

}  // namespace perf
