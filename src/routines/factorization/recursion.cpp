#include "routines/factorization/recursion.hpp"

#include <algorithm>
#include <bit>

#include "inlay/dispatch.hpp"
#include "inlay/problem.hpp"
#include "inlay/syrk.hpp"
#include "inlay/triangular.hpp"

// A unity build would otherwise instantiate these here.
extern template struct inlay::detail::Dispatcher<inlay::Problem>;
extern template struct inlay::detail::Dispatcher<inlay::SyrkProblem>;
extern template struct inlay::detail::Dispatcher<inlay::TriangularProblem>;

namespace inlay::factorization {
namespace {

/// About half of `width`, on a boundary that keeps the blocks aligned and the tiles whole.
Index get_left_width(Index width, Index panel_width) {
  const auto granularity = std::min({width / 2, panel_width, Index{128}});
  return detail::round_up(width / 2, static_cast<Index>(std::bit_floor<std::size_t>(granularity)));
}

Matrix get_adjoint(const Matrix& x) {
  Matrix adjoint = x.transposed();
  adjoint.conjugate = is_complex(x.type) && !x.conjugate;
  return adjoint;
}

void subtract_product(const Context& context, const char* caller, const Matrix& a, const Matrix& b,
                      const Matrix& c) {
  if (!c.empty()) run(context, Problem{caller, a, b, c, {-1}, {1}});
}

/// Factors `width` columns from `first` on, with all the rows below, which are up to date.
bool factor_columns(const Context& context, const CholeskyProblem& problem,
                    const CholeskyKernels& kernels, Index first, Index width) {
  const Matrix a = problem.get_lower();
  const Index end = first + width;
  const Index panel_width = kernels.get_panel_width(a.rows - first);
  if (width <= panel_width) {
    if (kernels.takes_tall_panels()) {
      return kernels.factor_panel(a.block(first, first, a.rows, width), first);
    }
    const Matrix diagonal = a.block(first, first, width, width);
    if (!kernels.factor_panel(diagonal, first)) return false;
    solve_triangular(context, problem.caller, Part::lower, get_adjoint(diagonal).transposed(),
                     a.block(end, first, a.rows, width).transposed());
    return true;
  }

  const Index left = get_left_width(width, panel_width), middle = first + left;
  if (!factor_columns(context, problem, kernels, first, left)) return false;
  const Index right = width - left;
  const Matrix l = a.block(middle, first, right, left);
  run(context,
      SyrkProblem{
          problem.caller, l, a.block(middle, middle, right, right), {-1}, {1}, Part::lower, true});
  subtract_product(context, problem.caller, a.block(end, first, a.rows, left), get_adjoint(l),
                   a.block(end, middle, a.rows, right));
  return factor_columns(context, problem, kernels, middle, right);
}

void swap_rows(const RowSwapper& swapper, const RowSwaps& swaps, const Matrix& x) {
  if (!swaps.pivots.empty() && !x.empty()) swapper.swap_rows(swaps, x, nullptr);
}

/// Applies the `count` elimination steps from `first` on to the next `width` columns.
void update_columns(const Context& context, const LuProblem& problem, const LuKernels& kernels,
                    Index first, Index count, Index width) {
  const Matrix& a = problem.a;
  const Index end = first + count;
  const Matrix u = a.block(first, end, count, width);
  swap_rows(kernels, {problem.pivots, first, count}, a.block(0, end, a.rows, width));
  solve_triangular(context, problem.caller, Part::strictly_lower,
                   a.block(first, first, count, count), u);
  subtract_product(context, problem.caller, a.block(end, first, a.rows, count), u,
                   a.block(end, end, a.rows, width));
}

void factor_columns(const Context& context, const LuProblem& problem, const LuKernels& kernels,
                    Index first, Index width) {
  const Matrix& a = problem.a;
  const Index panel_width = kernels.get_panel_width(a.rows - first);
  if (width <= panel_width)
    return kernels.factor_panel(a.block(first, first, a.rows, width), first);
  const Index left = get_left_width(width, panel_width), right = width - left;
  factor_columns(context, problem, kernels, first, left);
  update_columns(context, problem, kernels, first, left, right);
  factor_columns(context, problem, kernels, first + left, right);
  swap_rows(kernels, {problem.pivots, first + left, right}, a.block(0, first, a.rows, left));
}

}  // namespace

void solve_triangular(const Context& context, const char* caller, Part part, const Matrix& a,
                      const Matrix& b) {
  if (b.empty()) return;
  run(context, TriangularProblem::make_left(caller, TriangularRoutine::trsm, part, a, b));
}

void factor_recursively(const Context& context, const CholeskyProblem& problem,
                        const CholeskyKernels& kernels) {
  factor_columns(context, problem, kernels, 0, problem.a.cols);
}

void factor_recursively(const Context& context, const LuProblem& problem,
                        const LuKernels& kernels) {
  const Index step_count = std::min(problem.a.rows, problem.a.cols);
  factor_columns(context, problem, kernels, 0, step_count);
  update_columns(context, problem, kernels, 0, step_count, problem.a.cols - step_count);
}

FactoredSolveProblem make_solve_problem(const LuProblem& problem) {
  return {problem.caller, Part::full, problem.a, problem.pivots, problem.b};
}

void solve_with_factors(const Context& context, const FactoredSolveProblem& problem,
                        const RowSwapper& swapper) {
  const auto solve = [&](Part part, const Matrix& a) {
    solve_triangular(context, problem.caller, part, a, problem.b);
  };
  const auto permute = [&] {
    if (problem.pivots.empty() && problem.info.empty()) return;
    swapper.swap_rows({problem.pivots, 0, problem.pivots.rows, problem.is_transposed}, problem.b,
                      get_info_pointer(problem.info));
  };
  const Matrix& a = problem.a;
  if (problem.part != Part::full) {
    permute();
    solve(Part::lower, problem.part == Part::lower ? a : get_adjoint(a));
    solve(Part::upper, problem.part == Part::lower ? get_adjoint(a) : a);
  } else if (problem.is_transposed) {
    solve(Part::lower, a.transposed());
    solve(Part::strictly_upper, a.transposed());
    permute();
  } else {
    permute();
    solve(Part::strictly_lower, a);
    solve(Part::upper, a);
  }
}

}  // namespace inlay::factorization
