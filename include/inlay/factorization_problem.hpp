#pragma once

// The Operations of the Cholesky and LU factorizations, and of the solves with their factors.

#include <array>
#include <iosfwd>
#include <string_view>

#include "inlay/call.hpp"

namespace inlay {

/// The Operation a = L L^H for Part::lower, or a = U^H U for Part::upper, in place.
struct CholeskyProblem {
  static constexpr std::array<std::string_view, 1> routine_names{"potrf"};

  const char* caller = "inlay::potrf";
  Part part = Part::lower;
  Matrix a{};

  /// Empty, or one i32 that receives 0 or the order of the first leading minor that is not
  /// positive.
  Matrix info{};

  /// The matrix whose lower triangle is to be factored. A = U^H U implies A^T = U^T (U^T)^H, so the
  /// upper case needs no conjugation.
  Matrix get_lower() const { return part == Part::lower ? a : a.transposed(); }

  int get_routine_index() const { return 0; }
  Type get_type() const { return a.type; }
  bool is_no_op() const { return false; }
  double get_flop_count() const;

  std::array<Operand, 2> get_operands() {
    return {{{"View info", &info, Access::write, Indexing::whole},
             {"matrix A", &a, Access::read_write, Indexing::whole, false, part}}};
  }

  const char* find_type_error() const;
  CholeskyProblem simplified() const { return *this; }
};

/// The Operation a = P L U, in place (getrf); and then b = inverse(a) b for a square a (gesv).
struct LuProblem {
  static constexpr std::array<std::string_view, 2> routine_names{"getrf", "gesv"};

  const char* caller = "inlay::getrf";
  Matrix a{};

  /// A column of min(a.rows, a.cols) i32: row i was swapped with row pivots(i) - 1. If it is empty,
  /// there is no pivoting.
  Matrix pivots{};

  /// Empty, or one i32 that receives 0 or the index, from 1, of the first zero on U's diagonal.
  Matrix info{};
  Matrix b{};  ///< Empty for getrf

  int get_routine_index() const { return b.empty() ? 0 : 1; }
  Type get_type() const { return a.type; }
  bool is_no_op() const { return false; }
  double get_flop_count() const;

  std::array<Operand, 4> get_operands() {
    return {{{"View info", &info, Access::write, Indexing::whole},
             {"View of pivots", &pivots, Access::write, Indexing::whole},
             {"matrix B", &b, Access::read_write, Indexing::whole},
             {"matrix A", &a, Access::read_write, Indexing::whole}}};
  }

  const char* find_type_error() const;
  LuProblem simplified() const { return *this; }
};

/// The Operation b = inverse(op(A)) b, from the factors of A that potrf or getrf left in `a`.
struct FactoredSolveProblem {
  static constexpr std::array<std::string_view, 2> routine_names{"potrs", "getrs"};

  const char* caller = "inlay::getrs";
  Part part = Part::full;  ///< The triangle of a Cholesky factor, or Part::full for L and U
  Matrix a{};              ///< For op = "C", `conjugate` is set
  Matrix pivots{};         ///< As in LuProblem. A value outside [1, a.rows] swaps nothing
  Matrix b{};
  bool is_transposed = false;  ///< Only for L and U
  Matrix info{};               ///< Empty, or one i32 that is set to zero

  int get_routine_index() const { return part == Part::full ? 1 : 0; }
  Type get_type() const { return b.type; }
  bool is_no_op() const { return false; }
  double get_flop_count() const;

  std::array<Operand, 4> get_operands() {
    return {{{"matrix A", &a, Access::read, Indexing::whole, false, part},
             {"View of pivots", &pivots, Access::read, Indexing::whole},
             {"View info", &info, Access::write, Indexing::whole},
             {"matrix B", &b, Access::read_write, Indexing::column}}};
  }

  const char* find_type_error() const;
  FactoredSolveProblem simplified() const { return *this; }
};

std::ostream& operator<<(std::ostream& stream, const CholeskyProblem& problem);
std::ostream& operator<<(std::ostream& stream, const LuProblem& problem);
std::ostream& operator<<(std::ostream& stream, const FactoredSolveProblem& problem);

}  // namespace inlay
