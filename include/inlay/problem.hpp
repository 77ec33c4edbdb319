#pragma once

#include <array>
#include <iosfwd>
#include <string_view>

#include "inlay/call.hpp"
#include "inlay/signals/plan.hpp"

namespace inlay {

/// The Operation of GEMM, and of gemv as n = 1: c = alpha a b + beta c, where a is m x k and b is
/// k x n, transposes included. With 16-bit inputs, c has their type or is float. A batched GEMM
/// does the same for each item of three equally long batches.
struct Problem {
  static constexpr std::array<std::string_view, 2> routine_names{"gemm", "batched_gemm"};

  const char* caller = "inlay::gemm";
  Matrix a, b, c;
  Scalar alpha{1}, beta;
  bool is_batched = false;

  /// The signals to raise, if any. Their tiles are of c, or of its transpose.
  const SignalTarget* signals = nullptr;
  bool signals_transposed = false;

  /// Part::lower or Part::upper of a square c, when syrk calls a GEMM kernel that can restrict
  /// itself to a triangle. `run` takes only Part::full, so no component sees another.
  Part part = Part::full;

  Index m() const { return c.rows; }
  Index n() const { return c.cols; }
  Index k() const { return a.cols; }
  Index batch() const { return c.batch; }

  /// With null counters if there are no signals.
  SignalTarget signal_target() const { return signals != nullptr ? *signals : SignalTarget(); }

  /// The same product, as that of the transposes in the other order.
  Problem transposed() const;

  int get_routine_index() const { return is_batched ? 1 : 0; }
  Type get_type() const { return a.type; }
  bool is_no_op() const { return k() == 0 && beta.is(1); }
  double get_flop_count() const;
  const Settings* find_tuned_settings() const;

  std::array<Operand, 3> get_operands() {
    return {
        {{"first input", &a, Access::read, Indexing::row},
         {"second input", &b, Access::read, Indexing::column},
         {"output", &c, beta.is(0) ? Access::write : Access::read_write, Indexing::elementwise}}};
  }

  const char* find_type_error() const {
    if (part != Part::full) return "a GEMM computes all of C; syrk computes a triangle";
    if (!b.empty() && b.type != a.type) return "the inputs have different element types";
    if (c.type == a.type || (is_half(a.type) && c.type == Type::f32)) return nullptr;
    return "the output must have the inputs' element type, or be float with 16-bit inputs";
  }

  /// alpha = 0 becomes k = 0, and the reverse.
  Problem simplified() const {
    // Memberwise: GCC copies a whole Problem with `rep movs`, which is slow to start.
    Problem result{caller, a, b, c, alpha, beta, is_batched, signals, signals_transposed, part};
    if (alpha.is(0) || k() == 0) {
      result.a.cols = result.b.rows = 0;
      result.alpha = {};
    }
    return result;
  }
};

std::ostream& operator<<(std::ostream& stream, const Problem& problem);

using Call = BasicCall<Problem>;

}  // namespace inlay
