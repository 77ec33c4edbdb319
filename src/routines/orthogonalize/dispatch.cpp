#include <ostream>

#include "inlay/orthogonalize.hpp"
#include "routines/orthogonalize/test_traits.hpp"
#include "runtime/dispatcher.hpp"

namespace inlay {

template struct detail::Dispatcher<OrthogonalizeProblem>;

void detail::check_orthogonalize_extents(const OrthogonalizeProblem& problem) {
  const Matrix &q = problem.basis, &x = problem.x, &c = problem.coefficients, &r = problem.factor;
  // Indices into the inner products are ints.
  constexpr Index max_column_count = Index{1} << 24;
  if (q.cols + x.cols > max_column_count) {
    fail(problem.caller, ": Q and X have ", q.cols + x.cols, " columns; the maximum is ",
         max_column_count);
  }
  if ((q.cols == 0 || q.rows == x.rows) && c.rows == q.cols && (q.cols == 0 || c.cols == x.cols) &&
      r.rows == x.cols && r.cols == x.cols) {
    return;
  }
  fail(problem.caller, ": the extents do not match: Q is ", q.rows, " x ", q.cols, ", X is ",
       x.rows, " x ", x.cols, ", C is ", c.rows, " x ", c.cols, " and R is ", r.rows, " x ", r.cols,
       "; they must be n x k, n x b, k x b and b x b");
}

std::ostream& operator<<(std::ostream& stream, const OrthogonalizeProblem& problem) {
  return stream << "orthogonalize " << problem.x.type << ": X " << problem.x << "; Q "
                << problem.basis;
}

}  // namespace inlay
