#pragma once

// More specialized overloads than Kokkos Kernels' own, which remain the fallback.
// Those take the output by non-const reference, so a non-const View needs overloads of its own.

#include <utility>

#include "inlay/factorizations.hpp"
#include "inlay/kokkoskernels/overload.hpp"

namespace KokkosLapack {

template <
    class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... A, class... B,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                    inlay::PotrsArguments<ExecutionSpace, Kokkos::View<A...>, Kokkos::View<B...>>)>
void potrs(const ExecutionSpace& space, const char uplo[], const Kokkos::View<A...>& a,
           const Kokkos::View<B...>& b) {
  INLAY_SERVE(
      potrs, (space, uplo, a, b),
      inlay::run(inlay::space_of(space), inlay::potrs_problem(uplo, a, b, "KokkosLapack::potrs")));
}

template <
    INLAY_EXPLICIT_VIEWS, class... A, class... B,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,
                    inlay::PotrsArguments<typename Kokkos::View<A...>::execution_space,
                                          Kokkos::View<A...>, Kokkos::View<B...>>)>
void potrs(const char uplo[], const Kokkos::View<A...>& a, const Kokkos::View<B...>& b) {
  KokkosLapack::potrs(typename Kokkos::View<A...>::execution_space(), uplo, a, b);
}

template <
    class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... A, class... B,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                    inlay::PotrsArguments<ExecutionSpace, Kokkos::View<A...>, Kokkos::View<B...>>)>
void potrs(const ExecutionSpace& space, const char uplo[], const Kokkos::View<A...>& a,
           Kokkos::View<B...>& b) {
  KokkosLapack::potrs(space, uplo, a, std::as_const(b));
}

template <
    INLAY_EXPLICIT_VIEWS, class... A, class... B,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,
                    inlay::PotrsArguments<typename Kokkos::View<A...>::execution_space,
                                          Kokkos::View<A...>, Kokkos::View<B...>>)>
void potrs(const char uplo[], const Kokkos::View<A...>& a, Kokkos::View<B...>& b) {
  KokkosLapack::potrs(typename Kokkos::View<A...>::execution_space(), uplo, a, b);
}

}  // namespace KokkosLapack
