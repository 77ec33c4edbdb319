#pragma once

// The elementwise routines that overwrite two vectors.

#include <array>
#include <iosfwd>
#include <string_view>

#include "inlay/call.hpp"
#include "inlay/column_factors.hpp"
#include "inlay/explain.hpp"

namespace inlay {

/// The Operation (x, y) = (c x + s y, c y - s x), or (y, x) for a swap. x and y may be matrices.
/// A View of c or s has a column stride of zero, and may be real.
struct RotationProblem {
  static constexpr std::array<std::string_view, 2> routine_names{"rot", "swap"};

  const char* caller = "inlay::rot";
  Matrix x{}, y{};
  bool is_swap = false;
  ColumnFactors c{}, s{};

  int get_routine_index() const { return is_swap ? 1 : 0; }
  Type get_type() const { return y.type; }
  bool is_no_op() const { return !is_swap && c.is(1) && s.is(0); }
  double get_flop_count() const {
    return (is_swap ? 0. : is_complex(y.type) ? 20. : 6.) * static_cast<double>(y.rows * y.cols);
  }

  std::array<Operand, 4> get_operands() {
    return {{{"View c", &c.values, Access::read, Indexing::column},
             {"View s", &s.values, Access::read, Indexing::column},
             {"vector X", &x, Access::read_write, Indexing::elementwise},
             {"vector Y", &y, Access::read_write, Indexing::elementwise}}};
  }

  const char* find_type_error() const;
  RotationProblem simplified() const { return *this; }
};

std::ostream& operator<<(std::ostream& stream, const RotationProblem& problem);

template <class ExecutionSpace, class X, class Y>
concept SwapArguments = OutputView<X, ExecutionSpace, 1> && OutputView<Y, ExecutionSpace, 1> &&
                        HasBlasElements<Y> && HaveSameElementType<X, Y>;

/// A View of rank 0 that the kernel reads, so that an earlier kernel may have computed it.
template <class F, class ExecutionSpace, class Y>
concept RotationFactorView = InputView<F, ExecutionSpace, 0> && HasElementOrMagnitudeType<F, Y>;

template <class F, class ExecutionSpace, class Y>
concept RotationFactor = ScalarFactor<F, Y> || RotationFactorView<F, ExecutionSpace, Y>;

template <class ExecutionSpace, class X, class Y, class C, class S>
concept RotArguments = SwapArguments<ExecutionSpace, X, Y> &&
                       RotationFactor<C, ExecutionSpace, Y> && RotationFactor<S, ExecutionSpace, Y>;

namespace detail {

template <class Y, class F>
ColumnFactors make_rotation_factor(const F& factor) {
  if constexpr (ScalarFactor<F, Y>) {
    return {convert_factor<Y>(factor)};
  } else {
    Matrix value = matrix_of(factor);
    value.col_stride = 0;
    return {{}, value};
  }
}

}  // namespace detail

/// Describes a call of `swap`, for `run` and `explain`.
template <class X, class Y>
RotationProblem swap_problem(const X& x, const Y& y, const char* caller = "inlay::swap") {
  RotationProblem problem{caller, matrix_of(x), matrix_of(y), true};
  detail::require_same_extents(caller, "X", problem.x, "Y", problem.y);
  return problem;
}

/// Describes a call of `rot`.
template <class X, class Y, class C, class S>
RotationProblem rot_problem(const X& x, const Y& y, const C& c, const S& s,
                            const char* caller = "inlay::rot") {
  RotationProblem problem{caller,
                          matrix_of(x),
                          matrix_of(y),
                          false,
                          detail::make_rotation_factor<Y>(c),
                          detail::make_rotation_factor<Y>(s)};
  detail::require_same_extents(caller, "X", problem.x, "Y", problem.y);
  return problem;
}

/// Exchanges the elements of X and Y.
template <class ExecutionSpace, class X, class Y>
  requires SwapArguments<ExecutionSpace, X, Y>
void swap(const ExecutionSpace& space, const X& x, const Y& y) {
  run(space_of(space), swap_problem(x, y));
}

template <class X, class Y>
  requires SwapArguments<typename X::execution_space, X, Y>
void swap(const X& x, const Y& y) {
  inlay::swap(typename X::execution_space(), x, y);
}

/// (X, Y) = (c X + s Y, c Y - s X). A complex s is not conjugated.
template <class ExecutionSpace, class X, class Y, class C, class S>
  requires RotArguments<ExecutionSpace, X, Y, C, S>
void rot(const ExecutionSpace& space, const X& x, const Y& y, const C& c, const S& s) {
  run(space_of(space), rot_problem(x, y, c, s));
}

template <class X, class Y, class C, class S>
  requires RotArguments<typename X::execution_space, X, Y, C, S>
void rot(const X& x, const Y& y, const C& c, const S& s) {
  inlay::rot(typename X::execution_space(), x, y, c, s);
}

}  // namespace inlay
