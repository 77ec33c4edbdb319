#include <ostream>
#include <string>
#include <string_view>

#include "inlay/triangular.hpp"
#include "routines/triangular/test_traits.hpp"
#include "runtime/dispatcher.hpp"
#include "runtime/modes.hpp"

namespace inlay {

template struct detail::Dispatcher<TriangularProblem>;
template struct detail::Dispatcher<TrtriProblem>;

namespace {

Part parse_triangle(const char* caller, const char* uplo, const char* diag) {
  const bool is_upper = parse_uplo(caller, uplo) == Part::upper;
  const Part part =
      parse_mode(caller, "diag", diag, "NU") == 'U' ? Part::strictly_lower : Part::lower;
  return is_upper ? transpose(part) : part;
}

}  // namespace

TriangularProblem detail::make_triangular_problem(const char* caller, TriangularRoutine routine,
                                                  const char* side, const char* uplo,
                                                  const char* trans, const char* diag, Scalar alpha,
                                                  const Matrix& a, const Matrix& b) {
  const bool is_left = parse_mode(caller, "side", side, "LR") == 'L';
  const Part part = parse_triangle(caller, uplo, diag);
  const char mode = parse_mode(caller, "trans", trans, "NTC");
  if (a.rows != a.cols || a.rows != (is_left ? b.rows : b.cols)) {
    fail(caller, ": the extents do not match: A is ", a.rows, " x ", a.cols, ", and B is ", b.rows,
         " x ", b.cols, " with side ", side[0]);
  }
  const bool is_transposed = (mode != 'N') == is_left;
  TriangularProblem problem{caller,
                            routine,
                            is_transposed ? transpose(part) : part,
                            is_transposed ? a.transposed() : a,
                            is_left ? b : b.transposed(),
                            alpha};
  problem.a.conjugate = mode == 'C' && is_complex(a.type);
  return problem;
}

TrtriProblem detail::make_trtri_problem(const char* caller, const char* uplo, const char* diag,
                                        const Matrix& a) {
  const Part part = parse_triangle(caller, uplo, diag);
  if (a.rows != a.cols && !a.empty()) {
    fail(caller, ": A is ", a.rows, " x ", a.cols, "; it must be square");
  }
  return {caller, part, a};
}

std::ostream& operator<<(std::ostream& stream, const TriangularProblem& problem) {
  return stream << TriangularProblem::routine_names[problem.get_routine_index()] << ' '
                << problem.b.type << ": A " << problem.a << ", " << problem.part
                << ", on the left of B " << problem.b;
}

std::ostream& operator<<(std::ostream& stream, const TrtriProblem& problem) {
  return stream << "trtri " << problem.a.type << ": A " << problem.a << ", " << problem.part;
}

}  // namespace inlay
