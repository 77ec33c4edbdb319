#pragma once

// Overloads that only count the calls of the routines that stay with Kokkos Kernels. A form without
// an execution space reaches them through Kokkos Kernels' own, except that of fill.

#include "inlay/kokkoskernels/overload.hpp"

namespace KokkosBlas {

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... X>
void fill(const ExecutionSpace& space, const Kokkos::View<X...>& x,
          const typename Kokkos::View<X...>::non_const_value_type& value) {
  INLAY_FORWARD_CALL(fill, (space, x, value));
}

template <INLAY_EXPLICIT_VIEWS, class... X>
void fill(const Kokkos::View<X...>& x,
          const typename Kokkos::View<X...>::non_const_value_type& value) {
  INLAY_FORWARD_CALL(fill, (x, value));
}

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... S, class... M>
void rotg(const ExecutionSpace& space, const Kokkos::View<S...>& a, const Kokkos::View<S...>& b,
          const Kokkos::View<M...>& c, const Kokkos::View<S...>& s) {
  INLAY_FORWARD_CALL(rotg, (space, a, b, c, s));
}

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... X, class... P>
void rotm(const ExecutionSpace& space, const Kokkos::View<X...>& x, const Kokkos::View<X...>& y,
          const Kokkos::View<P...>& parameters) {
  INLAY_FORWARD_CALL(rotm, (space, x, y, parameters));
}

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... D, class... Y, class... P>
void rotmg(const ExecutionSpace& space, const Kokkos::View<D...>& d1, const Kokkos::View<D...>& d2,
           const Kokkos::View<D...>& x1, const Kokkos::View<Y...>& y1,
           const Kokkos::View<P...>& parameters) {
  INLAY_FORWARD_CALL(rotmg, (space, d1, d2, x1, y1, parameters));
}

}  // namespace KokkosBlas

namespace KokkosLapack {

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class = void, class... A, class... S,
          class... U, class... V>
void svd(const ExecutionSpace& space, const char job_u[], const char job_vt[],
         const Kokkos::View<A...>& a, const Kokkos::View<S...>& s, const Kokkos::View<U...>& u,
         const Kokkos::View<V...>& vt) {
  INLAY_FORWARD_CALL(svd, (space, job_u, job_vt, a, s, u, vt));
}

}  // namespace KokkosLapack
