#pragma once

// More specialized overloads than Kokkos Kernels' own, which remain the fallback.

#include "inlay/kokkoskernels/overload.hpp"
#include "inlay/rank_updates.hpp"

namespace KokkosBlas {

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... X, class... Y, class... A,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::RankUpdateArguments<ExecutionSpace, Kokkos::View<X...>,
                                                     Kokkos::View<Y...>, Kokkos::View<A...>>)>
void ger(const ExecutionSpace& space, const char trans[],
         const typename Kokkos::View<A...>::const_value_type& alpha, const Kokkos::View<X...>& x,
         const Kokkos::View<Y...>& y, const Kokkos::View<A...>& a) {
  INLAY_SERVE(ger, (space, trans, alpha, x, y, a),
              inlay::run(inlay::space_of(space),
                         inlay::ger_problem(trans, alpha, x, y, a, "KokkosBlas::ger")));
}

template <
    INLAY_EXPLICIT_VIEWS, class... X, class... Y, class... A,
    INLAY_SERVED_IF(
        inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,
        inlay::RankUpdateArguments<typename Kokkos::View<A...>::execution_space, Kokkos::View<X...>,
                                   Kokkos::View<Y...>, Kokkos::View<A...>>)>
void ger(const char trans[], const typename Kokkos::View<A...>::const_value_type& alpha,
         const Kokkos::View<X...>& x, const Kokkos::View<Y...>& y, const Kokkos::View<A...>& a) {
  KokkosBlas::ger(typename Kokkos::View<A...>::execution_space(), trans, alpha, x, y, a);
}

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... X, class... A,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::RankUpdateArguments<ExecutionSpace, Kokkos::View<X...>,
                                                     Kokkos::View<X...>, Kokkos::View<A...>>)>
void syr(const ExecutionSpace& space, const char trans[], const char uplo[],
         const typename Kokkos::View<A...>::const_value_type& alpha, const Kokkos::View<X...>& x,
         const Kokkos::View<A...>& a) {
  INLAY_SERVE(syr, (space, trans, uplo, alpha, x, a),
              inlay::run(inlay::space_of(space),
                         inlay::syr_problem(trans, uplo, alpha, x, a, "KokkosBlas::syr")));
}

template <
    INLAY_EXPLICIT_VIEWS, class... X, class... A,
    INLAY_SERVED_IF(
        inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,
        inlay::RankUpdateArguments<typename Kokkos::View<A...>::execution_space, Kokkos::View<X...>,
                                   Kokkos::View<X...>, Kokkos::View<A...>>)>
void syr(const char trans[], const char uplo[],
         const typename Kokkos::View<A...>::const_value_type& alpha, const Kokkos::View<X...>& x,
         const Kokkos::View<A...>& a) {
  KokkosBlas::syr(typename Kokkos::View<A...>::execution_space(), trans, uplo, alpha, x, a);
}

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... X, class... Y, class... A,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::RankUpdateArguments<ExecutionSpace, Kokkos::View<X...>,
                                                     Kokkos::View<Y...>, Kokkos::View<A...>>)>
void syr2(const ExecutionSpace& space, const char trans[], const char uplo[],
          const typename Kokkos::View<A...>::const_value_type& alpha, const Kokkos::View<X...>& x,
          const Kokkos::View<Y...>& y, const Kokkos::View<A...>& a) {
  INLAY_SERVE(syr2, (space, trans, uplo, alpha, x, y, a),
              inlay::run(inlay::space_of(space),
                         inlay::syr2_problem(trans, uplo, alpha, x, y, a, "KokkosBlas::syr2")));
}

template <
    INLAY_EXPLICIT_VIEWS, class... X, class... Y, class... A,
    INLAY_SERVED_IF(
        inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,
        inlay::RankUpdateArguments<typename Kokkos::View<A...>::execution_space, Kokkos::View<X...>,
                                   Kokkos::View<Y...>, Kokkos::View<A...>>)>
void syr2(const char trans[], const char uplo[],
          const typename Kokkos::View<A...>::const_value_type& alpha, const Kokkos::View<X...>& x,
          const Kokkos::View<Y...>& y, const Kokkos::View<A...>& a) {
  KokkosBlas::syr2(typename Kokkos::View<A...>::execution_space(), trans, uplo, alpha, x, y, a);
}

}  // namespace KokkosBlas
