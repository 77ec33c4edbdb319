#include <ostream>
#include <string>
#include <string_view>

#include "inlay/syrk.hpp"
#include "routines/syrk/test_traits.hpp"
#include "runtime/dispatcher.hpp"
#include "runtime/modes.hpp"

namespace inlay {
template struct detail::Dispatcher<SyrkProblem>;

SyrkProblem detail::syrk_problem(const char* caller, const char* uplo, const char* trans,
                                 Scalar alpha, const Matrix& a, Scalar beta, const Matrix& c,
                                 bool is_hermitian) {
  const bool is_lower = parse_mode(caller, "uplo", uplo, "LU") == 'L';
  const char mode = !is_complex(c.type) ? parse_mode(caller, "trans", trans, "NTC")
                    : is_hermitian      ? parse_mode(caller, "trans", trans, "NC")
                                        : parse_mode(caller, "trans", trans, "NT");
  Matrix op_a = mode == 'N' ? a : a.transposed();
  op_a.conjugate = mode == 'C' && is_complex(a.type);
  if (c.rows != c.cols || op_a.rows != c.rows) {
    fail(caller, ": the extents do not match: A is ", a.rows, " x ", a.cols, " with trans ",
         trans[0], ", and C is ", c.rows, " x ", c.cols);
  }
  return {caller, op_a, c, alpha, beta, is_lower ? Part::lower : Part::upper, is_hermitian};
}

std::ostream& operator<<(std::ostream& stream, const SyrkProblem& problem) {
  return stream << SyrkProblem::routine_names[problem.get_routine_index()] << ' ' << problem.c.type
                << ": A " << problem.a << "; " << problem.part << " triangle of C " << problem.c
                << "; aligned to " << get_alignment(problem);
}

}  // namespace inlay
