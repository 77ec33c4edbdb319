#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string_view>

#include "inlay/call.hpp"
#include "inlay/column_factors.hpp"

namespace inlay {

enum class UpdateRoutine : std::uint8_t { axpby, scal, update, mult, abs, reciprocal };

/// The Operation of the elementwise routines that have one output:
///
///     axpby, scal, update   y(i, j) = alpha(j) x(i, j) + beta(j) y(i, j) + gamma w(i, j)
///     mult                  y(i, j) = alpha w(i) x(i, j) + beta y(i, j)
///     abs, reciprocal       y(i, j) = |x(i, j)|, 1 / x(i, j), with alpha = 1 and beta = 0
///
/// Where a factor is zero, the elements that it scales have no effect. With a nonzero gamma, and in
/// mult, all factors are scalars.
struct UpdateProblem {
  static constexpr std::array<std::string_view, 6> routine_names{"axpby", "scal", "update",
                                                                 "mult",  "abs",  "reciprocal"};

  const char* caller = "inlay::axpby";
  ColumnFactors alpha{}, beta{};
  Matrix x{}, y{};
  UpdateRoutine routine = UpdateRoutine::axpby;
  Scalar gamma{};
  Matrix w{};

  bool is_mult() const { return routine == UpdateRoutine::mult; }
  bool is_linear() const { return routine <= UpdateRoutine::update; }

  int get_routine_index() const { return static_cast<int>(routine); }
  Type get_type() const { return routine == UpdateRoutine::abs ? x.type : y.type; }
  bool is_no_op() const { return alpha.is(0) && gamma.is(0) && beta.is(1); }
  double get_flop_count() const;

  std::array<Operand, 5> get_operands() {
    return {
        {{"View alpha", &alpha.values, Access::read, Indexing::column},
         {"View beta", &beta.values, Access::read, Indexing::column},
         {"input", &x, Access::read, Indexing::elementwise},
         {"second input", &w, Access::read,
          is_mult() && y.cols > 1 ? Indexing::row : Indexing::elementwise},
         {"output", &y, beta.is(0) ? Access::write : Access::read_write, Indexing::elementwise}}};
  }

  const char* find_type_error() const;

  UpdateProblem simplified() const {
    UpdateProblem result = *this;
    if (alpha.is(0)) result.x.rows = 0;
    if (is_mult() ? alpha.is(0) : gamma.is(0)) result.w.rows = 0;
    return result;
  }
};

std::ostream& operator<<(std::ostream& stream, const UpdateProblem& problem);

namespace detail {

/// Throws unless the extents of x and w match those of y.
void check_update_extents(const UpdateProblem& problem);

}  // namespace detail

// Each of these describes a call of its routine, for `run` and `explain`.

/// If `is_lenient`, an empty View of factors means zero, and a long one is truncated.
template <class Alpha, class X, class Beta, class Y>
UpdateProblem axpby_problem(const Alpha& alpha, const X& x, const Beta& beta, const Y& y,
                            const char* caller = "inlay::axpby", bool is_lenient = false) {
  UpdateProblem problem{caller, detail::make_column_factors(caller, "alpha", alpha, y, is_lenient),
                        detail::make_column_factors(caller, "beta", beta, y, is_lenient),
                        matrix_of(x), matrix_of(y)};
  detail::check_update_extents(problem);
  return problem;
}

/// A factor that both the host and a GPU can access is read by the kernel, in stream order.
template <class ExecutionSpace, class R, class Alpha, class X>
UpdateProblem scal_problem(const R& r, const Alpha& alpha, const X& x,
                           const char* caller = "inlay::scal", bool is_lenient = false) {
  constexpr bool prefers_kernel =
      !std::is_same_v<typename ExecutionSpace::memory_space, Kokkos::HostSpace> &&
      KernelFactorView<Alpha, ExecutionSpace, R>;
  UpdateProblem problem{
      caller,
      detail::make_column_factors<prefers_kernel>(caller, "alpha", alpha, r, is_lenient),
      {},
      matrix_of(x),
      matrix_of(r),
      UpdateRoutine::scal};
  detail::check_update_extents(problem);
  return problem;
}

template <class X, class Y, class Z>
UpdateProblem update_problem(const detail::Factor<Z>& alpha, const X& x,
                             const detail::Factor<Z>& beta, const Y& y,
                             const detail::Factor<Z>& gamma, const Z& z,
                             const char* caller = "inlay::update") {
  UpdateProblem problem{caller,       {scalar_of(alpha)},    {scalar_of(gamma)}, matrix_of(x),
                        matrix_of(z), UpdateRoutine::update, scalar_of(beta),    matrix_of(y)};
  detail::check_update_extents(problem);
  return problem;
}

template <class Y, class A, class X>
UpdateProblem mult_problem(const detail::Factor<Y>& gamma, const Y& y,
                           const detail::Factor<Y>& alpha, const A& a, const X& x,
                           const char* caller = "inlay::mult") {
  UpdateProblem problem{caller,       {scalar_of(alpha)}, {scalar_of(gamma)},
                        matrix_of(x), matrix_of(y),       UpdateRoutine::mult,
                        {},           matrix_of(a)};
  detail::check_update_extents(problem);
  return problem;
}

template <class R, class X>
UpdateProblem abs_problem(const R& r, const X& x, const char* caller = "inlay::abs") {
  UpdateProblem problem{caller, {{1}}, {}, matrix_of(x), matrix_of(r), UpdateRoutine::abs};
  detail::check_update_extents(problem);
  return problem;
}

template <class R, class X>
UpdateProblem reciprocal_problem(const R& r, const X& x, const char* caller = "inlay::reciprocal") {
  UpdateProblem problem{caller, {{1}}, {}, matrix_of(x), matrix_of(r), UpdateRoutine::reciprocal};
  detail::check_update_extents(problem);
  return problem;
}

}  // namespace inlay
