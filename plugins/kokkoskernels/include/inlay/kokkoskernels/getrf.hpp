#pragma once

// More specialized overloads than Kokkos Kernels' own, which remain the fallback.

#include "inlay/factorizations.hpp"
#include "inlay/kokkoskernels/overload.hpp"

namespace KokkosLapack {

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... A, class... Pivots, class... Info,
          INLAY_SERVED_IF(
              inlay::detail::ReplacedSpace<ExecutionSpace>,
              inlay::GetrfArguments<ExecutionSpace, Kokkos::View<A...>, Kokkos::View<Pivots...>>,
              inlay::InfoView<Kokkos::View<Info...>, ExecutionSpace>)>
void getrf(const ExecutionSpace& space, const Kokkos::View<A...>& a,
           const Kokkos::View<Pivots...>& pivots, const Kokkos::View<Info...>& info) {
  INLAY_SERVE(getrf, (space, a, pivots, info),
              inlay::detail::run_with_info(inlay::space_of(space),
                                           inlay::detail::require_pivots(inlay::getrf_problem(
                                               a, pivots, "KokkosLapack::getrf")),
                                           info));
}

template <INLAY_EXPLICIT_VIEWS, class... A, class... Pivots, class... Info,
          INLAY_SERVED_IF(
              inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,
              inlay::GetrfArguments<typename Kokkos::View<A...>::execution_space,
                                    Kokkos::View<A...>, Kokkos::View<Pivots...>>,
              inlay::InfoView<Kokkos::View<Info...>, typename Kokkos::View<A...>::execution_space>)>
void getrf(const Kokkos::View<A...>& a, const Kokkos::View<Pivots...>& pivots,
           const Kokkos::View<Info...>& info) {
  KokkosLapack::getrf(typename Kokkos::View<A...>::execution_space(), a, pivots, info);
}

}  // namespace KokkosLapack
