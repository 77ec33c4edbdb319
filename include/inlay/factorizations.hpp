#pragma once

// Cholesky and LU factorizations and their solves. See docs/factorizations.md.
//
// A factorization reports LAPACK's `info` in one of two ways. Without an `info` argument it waits
// for the instance and returns the value. With a View in device memory it only queues work.

#include <concepts>

#include "inlay/detail/result.hpp"
#include "inlay/explain.hpp"
#include "inlay/factorization_problem.hpp"

namespace inlay {

template <class View, int MinRank, int MaxRank = MinRank>
concept IntView = StridedView<View> && HasRank<View, MinRank, MaxRank> &&
                  std::same_as<typename View::non_const_value_type, int>;

template <class View, class ExecutionSpace>
concept PivotView = IntView<View, 1> && AccessibleFrom<View, ExecutionSpace>;

/// Its first element receives the status. It may be in host memory, and the call then waits.
template <class View, class ExecutionSpace>
concept InfoView = IntView<View, 0, 1> && detail::can_hold_results<ExecutionSpace, View>();

template <class ExecutionSpace, class A>
concept PotrfArguments = OutputView<A, ExecutionSpace, 2> && HasBlasElements<A>;

template <class ExecutionSpace, class A, class B>
concept PotrsArguments = InputView<A, ExecutionSpace, 2> && OutputView<B, ExecutionSpace, 1, 2> &&
                         HasBlasElements<B> && HaveSameElementType<A, B>;

template <class ExecutionSpace, class A, class Pivots>
concept GetrfArguments = PotrfArguments<ExecutionSpace, A> && PivotView<Pivots, ExecutionSpace> &&
                         HasMutableElements<Pivots>;

template <class ExecutionSpace, class A, class Pivots, class B>
concept GetrsArguments = PotrsArguments<ExecutionSpace, A, B> && PivotView<Pivots, ExecutionSpace>;

template <class ExecutionSpace, class A, class B, class Pivots>
concept GesvArguments =
    GetrfArguments<ExecutionSpace, A, Pivots> && PotrsArguments<ExecutionSpace, A, B>;

namespace detail {

template <class View>
Matrix int_column_of(const View& view) {
  Matrix column{const_cast<int*>(view.data()), 1, 1, 1, 1, false, Type::i32};
  if constexpr (rank_of<View> == 1) {
    column.rows = static_cast<Index>(view.extent(0));
    column.row_stride = static_cast<Index>(view.stride(0));
  }
  return column;
}

// These check the modes and the extents.
CholeskyProblem make_potrf_problem(const char* caller, const char* uplo, const Matrix& a);
LuProblem make_getrf_problem(const char* caller, const Matrix& a, const Matrix& pivots);
LuProblem make_gesv_problem(const char* caller, const Matrix& a, const Matrix& b,
                            const Matrix& pivots);
FactoredSolveProblem make_potrs_problem(const char* caller, const char* uplo, const Matrix& a,
                                        const Matrix& b);
FactoredSolveProblem make_getrs_problem(const char* caller, const char* trans, const Matrix& a,
                                        const Matrix& pivots, const Matrix& b);

/// Kokkos Kernels' gesv takes rows of A and B beyond the order as padding.
LuProblem make_padded_gesv_problem(const char* caller, const Matrix& a, const Matrix& b,
                                   const Matrix& pivots);

/// Kokkos Kernels' getrf and getrs have no form without pivoting.
template <Operation Op>
Op require_pivots(const Op& op) {
  if (op.pivots.empty() && !op.a.empty()) {
    fail(op.caller, ": the View of pivots is empty; it must have ", min(op.a.rows, op.a.cols),
         " elements");
  }
  return op;
}

/// Runs `op` with the first element of `info` as its status, which is 0 for an empty problem.
template <Operation Op>
void run_with_info(const Space& space, Op op, const Matrix& info, bool is_in_host_memory);

template <Operation Op, class Info>
void run_with_info(const Space& space, const Op& op, const Info& info) {
  run_with_info(space, op, int_column_of(info), is_in_host_memory<Info>);
}

template <Operation Op>
int run_and_get_info(const Space& space, const Op& op) {
  int info = 0;
  run_with_info(space, op, Matrix{&info, 1, 1, 1, 1, false, Type::i32}, true);
  return info;
}

}  // namespace detail

// These describe the calls below, without an `info`, for `run` and `explain`.

template <class A>
CholeskyProblem potrf_problem(const char* uplo, const A& a, const char* caller = "inlay::potrf") {
  return detail::make_potrf_problem(caller, uplo, matrix_of(a));
}

template <class A, class B>
FactoredSolveProblem potrs_problem(const char* uplo, const A& a, const B& b,
                                   const char* caller = "inlay::potrs") {
  return detail::make_potrs_problem(caller, uplo, matrix_of(a), matrix_of(b));
}

template <class A, class Pivots>
LuProblem getrf_problem(const A& a, const Pivots& pivots, const char* caller = "inlay::getrf") {
  return detail::make_getrf_problem(caller, matrix_of(a), detail::int_column_of(pivots));
}

template <class A, class Pivots, class B>
FactoredSolveProblem getrs_problem(const char* trans, const A& a, const Pivots& pivots, const B& b,
                                   const char* caller = "inlay::getrs") {
  return detail::make_getrs_problem(caller, trans, matrix_of(a), detail::int_column_of(pivots),
                                    matrix_of(b));
}

template <class A, class B, class Pivots>
LuProblem gesv_problem(const A& a, const B& b, const Pivots& pivots,
                       const char* caller = "inlay::gesv") {
  return detail::make_gesv_problem(caller, matrix_of(a), matrix_of(b),
                                   detail::int_column_of(pivots));
}

/// A = L L^H if `uplo` is "L", or A = U^H U if it is "U", in that triangle of A. Returns 0, or the
/// order of the first leading minor that is not positive.
template <class ExecutionSpace, class A>
  requires PotrfArguments<ExecutionSpace, A>
[[nodiscard]] int potrf(const ExecutionSpace& space, const char* uplo, const A& a) {
  return detail::run_and_get_info(space_of(space), potrf_problem(uplo, a));
}

template <class ExecutionSpace, class A, InfoView<ExecutionSpace> Info>
  requires PotrfArguments<ExecutionSpace, A>
void potrf(const ExecutionSpace& space, const char* uplo, const A& a, const Info& info) {
  detail::run_with_info(space_of(space), potrf_problem(uplo, a), info);
}

/// Overwrites B with the X of A X = B, from the factor that `potrf` left in A.
template <class ExecutionSpace, class A, class B>
  requires PotrsArguments<ExecutionSpace, A, B>
void potrs(const ExecutionSpace& space, const char* uplo, const A& a, const B& b) {
  run(space_of(space), potrs_problem(uplo, a, b));
}

/// A = P L U with partial pivoting, or without pivoting if `pivots` is a default-constructed View.
/// Returns 0, or the index, from 1, of the first zero on the diagonal of U.
template <class ExecutionSpace, class A, class Pivots>
  requires GetrfArguments<ExecutionSpace, A, Pivots>
[[nodiscard]] int getrf(const ExecutionSpace& space, const A& a, const Pivots& pivots) {
  return detail::run_and_get_info(space_of(space), getrf_problem(a, pivots));
}

template <class ExecutionSpace, class A, class Pivots, InfoView<ExecutionSpace> Info>
  requires GetrfArguments<ExecutionSpace, A, Pivots>
void getrf(const ExecutionSpace& space, const A& a, const Pivots& pivots, const Info& info) {
  detail::run_with_info(space_of(space), getrf_problem(a, pivots), info);
}

/// Overwrites B with the X of op(A) X = B, from the results of `getrf`. `trans` is "N", "T" or "C".
template <class ExecutionSpace, class A, class Pivots, class B>
  requires GetrsArguments<ExecutionSpace, A, Pivots, B>
void getrs(const ExecutionSpace& space, const char* trans, const A& a, const Pivots& pivots,
           const B& b) {
  run(space_of(space), getrs_problem(trans, a, pivots, b));
}

/// `getrf`, then `getrs`. B holds the solution only if the result is 0.
template <class ExecutionSpace, class A, class B, class Pivots>
  requires GesvArguments<ExecutionSpace, A, B, Pivots>
[[nodiscard]] int gesv(const ExecutionSpace& space, const A& a, const B& b, const Pivots& pivots) {
  return detail::run_and_get_info(space_of(space), gesv_problem(a, b, pivots));
}

template <class ExecutionSpace, class A, class B, class Pivots, InfoView<ExecutionSpace> Info>
  requires GesvArguments<ExecutionSpace, A, B, Pivots>
void gesv(const ExecutionSpace& space, const A& a, const B& b, const Pivots& pivots,
          const Info& info) {
  detail::run_with_info(space_of(space), gesv_problem(a, b, pivots), info);
}

// The same on the default instance of A's execution space.

template <class A, class... Info>
  requires PotrfArguments<typename A::execution_space, A>
[[nodiscard]] auto potrf(const char* uplo, const A& a, const Info&... info) {
  return inlay::potrf(typename A::execution_space(), uplo, a, info...);
}

template <class A, class B>
  requires PotrsArguments<typename A::execution_space, A, B>
void potrs(const char* uplo, const A& a, const B& b) {
  inlay::potrs(typename A::execution_space(), uplo, a, b);
}

template <class A, class Pivots, class... Info>
  requires GetrfArguments<typename A::execution_space, A, Pivots>
[[nodiscard]] auto getrf(const A& a, const Pivots& pivots, const Info&... info) {
  return inlay::getrf(typename A::execution_space(), a, pivots, info...);
}

template <class A, class Pivots, class B>
  requires GetrsArguments<typename A::execution_space, A, Pivots, B>
void getrs(const char* trans, const A& a, const Pivots& pivots, const B& b) {
  inlay::getrs(typename A::execution_space(), trans, a, pivots, b);
}

template <class A, class B, class Pivots, class... Info>
  requires GesvArguments<typename A::execution_space, A, B, Pivots>
[[nodiscard]] auto gesv(const A& a, const B& b, const Pivots& pivots, const Info&... info) {
  return inlay::gesv(typename A::execution_space(), a, b, pivots, info...);
}

}  // namespace inlay
