#pragma once

// Reduces the routines to GEMMs and small diagonal blocks, on any back end and without workspace.

#include "inlay/dispatch.hpp"
#include "inlay/problem.hpp"
#include "inlay/triangular.hpp"

extern template struct inlay::detail::Dispatcher<inlay::Problem>;

namespace inlay::triangular {

/// The result for alpha = 0. `problem.b` is not read.
inline void set_output_to_zero(const Context& context, const TriangularProblem& problem) {
  const Matrix& b = problem.b;
  run(context,
      Problem{problem.caller, b.block(0, 0, b.rows, 0), b.block(0, 0, 0, b.cols), b, {}, {}});
}

/// The order of the leading block: about half of `order`, and a multiple of `leaf_order`.
inline Index choose_split(Index order, Index leaf_order) {
  return detail::ceil_div(order, 2 * leaf_order) * leaf_order;
}

/// The problem of the diagonal block of `order` rows that starts at row `first`.
inline TriangularProblem get_diagonal_block(TriangularProblem problem, Index first, Index order) {
  problem.a = problem.a.block(first, first, order, order);
  problem.b = problem.b.block(first, 0, order, problem.b.cols);
  return problem;
}

/// Calls `run_leaf(TriangularProblem)` for diagonal blocks of at most `leaf_order` rows, and GEMM
/// for the rest. alpha must not be 0. No block is inverted, so the error bound of substitution
/// holds.
template <class RunLeaf>
void run_recursively(const Context& context, const TriangularProblem& problem, Index leaf_order,
                     const RunLeaf& run_leaf) {
  const Index order = problem.get_order();
  if (order <= leaf_order) return run_leaf(problem);

  // The off-diagonal block of a carries the rows of `source` into those of `target`.
  const Index split = choose_split(order, leaf_order);
  const Index source_row = is_lower(problem.part) ? 0 : split, target_row = split - source_row;
  const auto get_half = [&](Index first) {
    return get_diagonal_block(problem, first, first == 0 ? split : order);
  };
  const TriangularProblem source = get_half(source_row);
  TriangularProblem target = get_half(target_row);
  const auto update_target = [&](Scalar alpha, Scalar beta) {
    const Matrix block = problem.a.block(target_row, source_row, target.b.rows, source.b.rows);
    run(context, Problem{problem.caller, block, source.b, target.b, alpha, beta});
  };

  if (problem.is_solve()) {
    run_recursively(context, source, leaf_order, run_leaf);
    update_target({-1}, problem.alpha);
    target.alpha = {1};
    run_recursively(context, target, leaf_order, run_leaf);
  } else {
    run_recursively(context, target, leaf_order, run_leaf);
    update_target(problem.alpha, {1});
    run_recursively(context, source, leaf_order, run_leaf);
  }
}

/// Calls `invert_leaf(TrtriProblem)` for diagonal blocks of at most `leaf_order` rows. Each
/// off-diagonal block is multiplied by one inverted diagonal block, and solved with the other
/// before that is inverted. This order keeps LAPACK's bound on the left residual.
template <class InvertLeaf>
void invert_recursively(const Context& context, const TrtriProblem& problem, Index leaf_order,
                        const InvertLeaf& invert_leaf) {
  const auto& [caller, part, a] = problem;
  if (a.rows <= leaf_order) return invert_leaf(problem);

  const Index split = choose_split(a.rows, leaf_order);
  const Index col = is_lower(part) ? 0 : split, row = split - col;
  const auto get_half = [&](Index first) {
    const Index order = first == 0 ? split : problem.a.rows;
    return problem.a.block(first, first, order, order);
  };
  const Matrix left = get_half(row), right = get_half(col);
  const Matrix block = a.block(row, col, left.rows, right.rows);

  invert_recursively(context, {caller, part, left}, leaf_order, invert_leaf);
  run(context, TriangularProblem::make_left(caller, TriangularRoutine::trmm, part, left, block));
  run(context,
      TriangularProblem::make_right(caller, TriangularRoutine::trsm, part, right, block, {-1}));
  invert_recursively(context, {caller, part, right}, leaf_order, invert_leaf);
}

}  // namespace inlay::triangular
