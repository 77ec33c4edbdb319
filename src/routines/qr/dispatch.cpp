#include <algorithm>
#include <ostream>

#include "inlay/qr.hpp"
#include "routines/qr/test_traits.hpp"
#include "runtime/dispatcher.hpp"
#include "runtime/modes.hpp"

namespace inlay {

template struct detail::Dispatcher<QrProblem>;

namespace {

void check_tau_extent(const char* caller, const Matrix& a, const Matrix& tau) {
  if (tau.rows == std::min(a.rows, a.cols)) return;
  detail::fail(caller, ": tau has ", tau.rows, " elements; it must have ", std::min(a.rows, a.cols),
               ", because A is ", a.rows, " x ", a.cols);
}

}  // namespace

QrProblem detail::geqrf_problem(const char* caller, const Matrix& a, const Matrix& tau) {
  check_tau_extent(caller, a, tau);
  return {caller, QrRoutine::geqrf, a, tau};
}

QrProblem detail::gegqr_problem(const char* caller, Index reflector_count, const Matrix& a,
                                const Matrix& tau) {
  if (a.rows < a.cols) {
    fail(caller, ": A is ", a.rows, " x ", a.cols, "; it must not have more columns than rows");
  }
  if (reflector_count < 0 || reflector_count > a.cols) {
    fail(caller, ": k is ", reflector_count, "; it must be from 0 to ", a.cols,
         ", the number of columns of A");
  }
  if (tau.rows < reflector_count || tau.rows > a.cols) {
    fail(caller, ": tau has ", tau.rows, " elements; it must have from k = ", reflector_count,
         " to ", a.cols, ", the number of columns of A");
  }
  return {caller, QrRoutine::gegqr, a, tau.block(0, 0, reflector_count, 1)};
}

QrProblem detail::gemqr_problem(const char* caller, const char* side, const char* trans,
                                const Matrix& a, const Matrix& tau, const Matrix& c) {
  const bool is_left = parse_mode(caller, "side", side, "LR") == 'L';
  const char mode = parse_mode(caller, "trans", trans, "NTC");
  check_tau_extent(caller, a, tau);
  if ((is_left ? c.rows : c.cols) != a.rows) {
    fail(caller, ": C is ", c.rows, " x ", c.cols, "; it must have ", a.rows,
         is_left ? " rows" : " columns", ", because A is ", a.rows, " x ", a.cols);
  }
  // The transpose of Q is the adjoint of the product of the conjugated reflectors.
  QrProblem problem{caller,
                    QrRoutine::gemqr,
                    is_left ? c : c.transposed(),
                    tau,
                    a.block(0, 0, a.rows, tau.rows),
                    (mode != 'N') == is_left};
  problem.reflectors.conjugate = is_complex(a.type) && (mode == 'T') == is_left;
  problem.tau.conjugate = problem.reflectors.conjugate;
  return problem;
}

double QrProblem::get_flop_count() const {
  const auto m = static_cast<double>(a.rows), n = static_cast<double>(a.cols);
  const auto k = static_cast<double>(tau.rows);
  const double count = routine == QrRoutine::gemqr
                           ? (4 * m - 2 * k) * n * k
                           : 4 * m * n * k - 2 * (m + n) * k * k + 4 * k * k * k / 3;
  return (is_complex(a.type) ? 4 : 1) * count;
}

std::ostream& operator<<(std::ostream& stream, const QrProblem& problem) {
  stream << QrProblem::routine_names[problem.get_routine_index()] << ' ' << problem.a.type << ": ";
  if (problem.routine != QrRoutine::gemqr) {
    return stream << "A " << problem.a << "; " << problem.tau.rows << " reflectors";
  }
  return stream << (problem.is_adjoint ? "adjoint of " : "") << "reflectors " << problem.reflectors
                << "; C " << problem.a;
}

}  // namespace inlay
