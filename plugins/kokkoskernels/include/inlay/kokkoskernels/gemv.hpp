#pragma once

// More specialized overloads than Kokkos Kernels' own, which remain the fallback.

#include "inlay/gemv.hpp"
#include "inlay/kokkoskernels/overload.hpp"

namespace KokkosBlas {

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... A, class... X, class... Y,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::GemvArguments<ExecutionSpace, Kokkos::View<A...>,
                                               Kokkos::View<X...>, Kokkos::View<Y...>>)>
void gemv(const ExecutionSpace& space, const char trans[],
          typename Kokkos::View<A...>::const_value_type& alpha, const Kokkos::View<A...>& a,
          const Kokkos::View<X...>& x, typename Kokkos::View<Y...>::const_value_type& beta,
          const Kokkos::View<Y...>& y) {
  INLAY_SERVE(gemv, (space, trans, alpha, a, x, beta, y),
              inlay::run(inlay::space_of(space),
                         inlay::gemv_problem(trans, alpha, a, x, beta, y, "KokkosBlas::gemv")));
}

template <INLAY_EXPLICIT_VIEWS, class... A, class... X, class... Y,
          INLAY_SERVED_IF(
              inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,
              inlay::GemvArguments<typename Kokkos::View<A...>::execution_space, Kokkos::View<A...>,
                                   Kokkos::View<X...>, Kokkos::View<Y...>>)>
void gemv(const char trans[], typename Kokkos::View<A...>::const_value_type& alpha,
          const Kokkos::View<A...>& a, const Kokkos::View<X...>& x,
          typename Kokkos::View<Y...>::const_value_type& beta, const Kokkos::View<Y...>& y) {
  KokkosBlas::gemv(typename Kokkos::View<A...>::execution_space(), trans, alpha, a, x, beta, y);
}

}  // namespace KokkosBlas
