#pragma once

#include <array>
#include <iosfwd>
#include <string_view>

#include "inlay/problem.hpp"

namespace inlay {

/// The Operation of a GEMM or gemv whose operands differ in type: float a and b with a double c, or
/// a real a with complex b and c of its precision. Its type is that of c.
struct MixedProblem {
  static constexpr std::array<std::string_view, 1> routine_names{"mixed_gemm"};

  const char* caller = "inlay::gemm";
  Matrix a, b, c;
  Scalar alpha{1}, beta;

  MixedProblem() = default;
  explicit MixedProblem(const Problem& product)
      : caller(product.caller),
        a(product.a),
        b(product.b),
        c(product.c),
        alpha(product.alpha),
        beta(product.beta) {}

  Index m() const { return c.rows; }
  Index n() const { return c.cols; }
  Index k() const { return a.cols; }

  int get_routine_index() const { return 0; }
  Type get_type() const { return c.type; }
  bool is_no_op() const { return k() == 0 && beta.is(1); }
  double get_flop_count() const {
    return (is_complex(c.type) ? 4. : 2.) * static_cast<double>(m() * n()) *
           static_cast<double>(k());
  }

  std::array<Operand, 3> get_operands() {
    return {
        {{"first input", &a, Access::read, Indexing::row},
         {"second input", &b, Access::read, Indexing::column},
         {"output", &c, beta.is(0) ? Access::write : Access::read_write, Indexing::elementwise}}};
  }

  static constexpr bool accepts_types(Type a_type, Type b_type, Type c_type) {
    using enum Type;
    return (a_type == f32 && b_type == f32 && c_type == f64) ||
           (a_type == f32 && b_type == c32 && c_type == c32) ||
           (a_type == f64 && b_type == c64 && c_type == c64);
  }

  const char* find_type_error() const {
    if (accepts_types(a.type, b.type, c.type)) return nullptr;
    return "mixed types must be float inputs with a double output, or a real A with complex B and "
           "C of its precision";
  }

  /// alpha = 0 becomes k = 0, and the reverse.
  MixedProblem simplified() const {
    MixedProblem result = *this;
    if (alpha.is(0) || k() == 0) {
      result.a.cols = result.b.rows = 0;
      result.alpha = {};
    }
    return result;
  }
};

std::ostream& operator<<(std::ostream& stream, const MixedProblem& problem);

}  // namespace inlay
