#pragma once

// More specialized overloads than Kokkos Kernels' own, which remain the fallback.
// Those take the output by non-const reference, so a non-const View needs overloads of its own.

#include <utility>

#include "inlay/factorizations.hpp"
#include "inlay/kokkoskernels/overload.hpp"

namespace inlay::detail {

/// Kokkos Kernels waits for the status, and aborts where this throws.
inline void factor_positive_definite(const Space& space, const CholeskyProblem& problem) {
  if (const int info = run_and_get_info(space, problem)) {
    fail(problem.caller, ": A is not positive definite: its leading minor of order ", info,
         " is not positive");
  }
}

}  // namespace inlay::detail

namespace KokkosLapack {

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... A,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::PotrfArguments<ExecutionSpace, Kokkos::View<A...>>)>
void potrf(const ExecutionSpace& space, const char uplo[], const Kokkos::View<A...>& a) {
  INLAY_SERVE(potrf, (space, uplo, a),
              inlay::detail::factor_positive_definite(
                  inlay::space_of(space), inlay::potrf_problem(uplo, a, "KokkosLapack::potrf")));
}

template <
    INLAY_EXPLICIT_VIEWS, class... A,
    INLAY_SERVED_IF(
        inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,
        inlay::PotrfArguments<typename Kokkos::View<A...>::execution_space, Kokkos::View<A...>>)>
void potrf(const char uplo[], const Kokkos::View<A...>& a) {
  KokkosLapack::potrf(typename Kokkos::View<A...>::execution_space(), uplo, a);
}

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... A,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::PotrfArguments<ExecutionSpace, Kokkos::View<A...>>)>
void potrf(const ExecutionSpace& space, const char uplo[], Kokkos::View<A...>& a) {
  KokkosLapack::potrf(space, uplo, std::as_const(a));
}

template <
    INLAY_EXPLICIT_VIEWS, class... A,
    INLAY_SERVED_IF(
        inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,
        inlay::PotrfArguments<typename Kokkos::View<A...>::execution_space, Kokkos::View<A...>>)>
void potrf(const char uplo[], Kokkos::View<A...>& a) {
  KokkosLapack::potrf(typename Kokkos::View<A...>::execution_space(), uplo, a);
}

}  // namespace KokkosLapack
