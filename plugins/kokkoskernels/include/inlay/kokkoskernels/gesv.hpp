#pragma once

// More specialized overloads than Kokkos Kernels' own, which remain the fallback.

#include "inlay/factorizations.hpp"
#include "inlay/kokkoskernels/overload.hpp"

namespace KokkosLapack {

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... A, class... B, class... Pivots,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::GesvArguments<ExecutionSpace, Kokkos::View<A...>,
                                               Kokkos::View<B...>, Kokkos::View<Pivots...>>)>
void gesv(const ExecutionSpace& space, const Kokkos::View<A...>& a, const Kokkos::View<B...>& b,
          const Kokkos::View<Pivots...>& pivots) {
  INLAY_SERVE(gesv, (space, a, b, pivots),
              inlay::run(inlay::space_of(space),
                         inlay::detail::make_padded_gesv_problem(
                             "KokkosLapack::gesv", inlay::matrix_of(a), inlay::matrix_of(b),
                             inlay::detail::int_column_of(pivots))));
}

template <INLAY_EXPLICIT_VIEWS, class... A, class... B, class... Pivots,
          INLAY_SERVED_IF(
              inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,
              inlay::GesvArguments<typename Kokkos::View<A...>::execution_space, Kokkos::View<A...>,
                                   Kokkos::View<B...>, Kokkos::View<Pivots...>>)>
void gesv(const Kokkos::View<A...>& a, const Kokkos::View<B...>& b,
          const Kokkos::View<Pivots...>& pivots) {
  KokkosLapack::gesv(typename Kokkos::View<A...>::execution_space(), a, b, pivots);
}

}  // namespace KokkosLapack
