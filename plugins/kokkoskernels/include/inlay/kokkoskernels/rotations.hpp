#pragma once

// More specialized overloads than Kokkos Kernels' own, which remain the fallback.

#include "inlay/kokkoskernels/overload.hpp"
#include "inlay/rotations.hpp"

namespace KokkosBlas {

template <
    class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... X, class... Y,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                    inlay::SwapArguments<ExecutionSpace, Kokkos::View<X...>, Kokkos::View<Y...>>)>
void swap(const ExecutionSpace& space, const Kokkos::View<X...>& x, const Kokkos::View<Y...>& y) {
  INLAY_SERVE(swap, (space, x, y),
              inlay::run(inlay::space_of(space), inlay::swap_problem(x, y, "KokkosBlas::swap")));
}

template <
    INLAY_EXPLICIT_VIEWS, class... X, class... Y,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<typename Kokkos::View<X...>::execution_space>,
                    inlay::SwapArguments<typename Kokkos::View<X...>::execution_space,
                                         Kokkos::View<X...>, Kokkos::View<Y...>>)>
void swap(const Kokkos::View<X...>& x, const Kokkos::View<Y...>& y) {
  KokkosBlas::swap(typename Kokkos::View<X...>::execution_space(), x, y);
}

template <
    class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... V, class... C, class... S,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                    inlay::RotArguments<ExecutionSpace, Kokkos::View<V...>, Kokkos::View<V...>,
                                        Kokkos::View<C...>, Kokkos::View<S...>>)>
void rot(const ExecutionSpace& space, const Kokkos::View<V...>& x, const Kokkos::View<V...>& y,
         const Kokkos::View<C...>& c, const Kokkos::View<S...>& s) {
  INLAY_SERVE(
      rot, (space, x, y, c, s),
      inlay::run(inlay::space_of(space), inlay::rot_problem(x, y, c, s, "KokkosBlas::rot")));
}

template <INLAY_EXPLICIT_VIEWS, class... V, class... C, class... S,
          INLAY_SERVED_IF(
              inlay::detail::ReplacedSpace<typename Kokkos::View<V...>::execution_space>,
              inlay::RotArguments<typename Kokkos::View<V...>::execution_space, Kokkos::View<V...>,
                                  Kokkos::View<V...>, Kokkos::View<C...>, Kokkos::View<S...>>)>
void rot(const Kokkos::View<V...>& x, const Kokkos::View<V...>& y, const Kokkos::View<C...>& c,
         const Kokkos::View<S...>& s) {
  KokkosBlas::rot(typename Kokkos::View<V...>::execution_space(), x, y, c, s);
}

}  // namespace KokkosBlas
