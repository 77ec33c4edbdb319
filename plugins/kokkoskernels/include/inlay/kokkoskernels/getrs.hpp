#pragma once

// More specialized overloads than Kokkos Kernels' own, which remain the fallback.

#include "inlay/factorizations.hpp"
#include "inlay/kokkoskernels/overload.hpp"

namespace KokkosLapack {

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class = void, class... A, class... Pivots,
          class... B, class... Info,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::GetrsArguments<ExecutionSpace, Kokkos::View<A...>,
                                                Kokkos::View<Pivots...>, Kokkos::View<B...>>,
                          inlay::InfoView<Kokkos::View<Info...>, ExecutionSpace>)>
void getrs(const ExecutionSpace& space, const char trans[], const Kokkos::View<A...>& a,
           const Kokkos::View<Pivots...>& pivots, const Kokkos::View<B...>& b,
           const Kokkos::View<Info...>& info) {
  INLAY_SERVE(getrs, (space, trans, a, pivots, b, info),
              inlay::detail::run_with_info(inlay::space_of(space),
                                           inlay::detail::require_pivots(inlay::getrs_problem(
                                               trans, a, pivots, b, "KokkosLapack::getrs")),
                                           info));
}

template <
    INLAY_EXPLICIT_VIEWS, class = void, class... A, class... Pivots, class... B, class... Info,
    INLAY_SERVED_IF(
        inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,
        inlay::GetrsArguments<typename Kokkos::View<A...>::execution_space, Kokkos::View<A...>,
                              Kokkos::View<Pivots...>, Kokkos::View<B...>>,
        inlay::InfoView<Kokkos::View<Info...>, typename Kokkos::View<A...>::execution_space>)>
void getrs(const char trans[], const Kokkos::View<A...>& a, const Kokkos::View<Pivots...>& pivots,
           const Kokkos::View<B...>& b, const Kokkos::View<Info...>& info) {
  KokkosLapack::getrs(typename Kokkos::View<A...>::execution_space(), trans, a, pivots, b, info);
}

}  // namespace KokkosLapack
