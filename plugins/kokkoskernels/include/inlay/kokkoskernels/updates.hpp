#pragma once

// More specialized overloads than Kokkos Kernels' own, which remain the fallback. KokkosBlas::axpy
// calls axpby, and so reaches them too. The unnamed template parameters absorb explicit View types.

#include "inlay/kokkoskernels/overload.hpp"
#include "inlay/updates.hpp"

namespace KokkosBlas {

template <class ExecutionSpace, class Alpha, class = void, class Beta, class = void, class... X,
          class... Y,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::AxpbyArguments<ExecutionSpace, Alpha, Kokkos::View<X...>, Beta,
                                                Kokkos::View<Y...>>)>
void axpby(const ExecutionSpace& space, const Alpha& alpha, const Kokkos::View<X...>& x,
           const Beta& beta, const Kokkos::View<Y...>& y) {
  INLAY_SERVE(axpby, (space, alpha, x, beta, y),
              inlay::run(inlay::space_of(space),
                         inlay::axpby_problem(alpha, x, beta, y, "KokkosBlas::axpby",
                                              inlay::detail::has_lenient_axpby)));
}

template <
    class Alpha, class = void, class Beta, class = void, class... X, class... Y,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<typename Kokkos::View<X...>::execution_space>,
                    inlay::AxpbyArguments<typename Kokkos::View<X...>::execution_space, Alpha,
                                          Kokkos::View<X...>, Beta, Kokkos::View<Y...>>)>
void axpby(const Alpha& alpha, const Kokkos::View<X...>& x, const Beta& beta,
           const Kokkos::View<Y...>& y) {
  KokkosBlas::axpby(typename Kokkos::View<X...>::execution_space(), alpha, x, beta, y);
}

// Every release takes an empty View of factors as zero, and ignores surplus factors.
template <class ExecutionSpace, class = void, class Alpha, class = void, class... R, class... X,
          INLAY_SERVED_IF(
              inlay::detail::ReplacedSpace<ExecutionSpace>,
              inlay::ScalArguments<ExecutionSpace, Kokkos::View<R...>, Alpha, Kokkos::View<X...>>)>
void scal(const ExecutionSpace& space, const Kokkos::View<R...>& r, const Alpha& alpha,
          const Kokkos::View<X...>& x) {
  INLAY_SERVE(scal, (space, r, alpha, x),
              inlay::run(inlay::space_of(space), inlay::scal_problem<ExecutionSpace>(
                                                     r, alpha, x, "KokkosBlas::scal", true)));
}

template <
    class = void, class Alpha, class = void, class... R, class... X,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<typename Kokkos::View<R...>::execution_space>,
                    inlay::ScalArguments<typename Kokkos::View<R...>::execution_space,
                                         Kokkos::View<R...>, Alpha, Kokkos::View<X...>>)>
void scal(const Kokkos::View<R...>& r, const Alpha& alpha, const Kokkos::View<X...>& x) {
  KokkosBlas::scal(typename Kokkos::View<R...>::execution_space(), r, alpha, x);
}

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... X, class... Y, class... Z,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::UpdateArguments<ExecutionSpace, Kokkos::View<X...>,
                                                 Kokkos::View<Y...>, Kokkos::View<Z...>>)>
void update(const ExecutionSpace& space,
            const typename Kokkos::View<X...>::non_const_value_type& alpha,
            const Kokkos::View<X...>& x,
            const typename Kokkos::View<Y...>::non_const_value_type& beta,
            const Kokkos::View<Y...>& y,
            const typename Kokkos::View<Z...>::non_const_value_type& gamma,
            const Kokkos::View<Z...>& z) {
  INLAY_SERVE(update, (space, alpha, x, beta, y, gamma, z),
              inlay::run(inlay::space_of(space),
                         inlay::update_problem(alpha, x, beta, y, gamma, z, "KokkosBlas::update")));
}

template <INLAY_EXPLICIT_VIEWS, class... X, class... Y, class... Z,
          INLAY_SERVED_IF(
              inlay::detail::ReplacedSpace<typename Kokkos::View<Z...>::execution_space>,
              inlay::UpdateArguments<typename Kokkos::View<Z...>::execution_space,
                                     Kokkos::View<X...>, Kokkos::View<Y...>, Kokkos::View<Z...>>)>
void update(const typename Kokkos::View<X...>::non_const_value_type& alpha,
            const Kokkos::View<X...>& x,
            const typename Kokkos::View<Y...>::non_const_value_type& beta,
            const Kokkos::View<Y...>& y,
            const typename Kokkos::View<Z...>::non_const_value_type& gamma,
            const Kokkos::View<Z...>& z) {
  KokkosBlas::update(typename Kokkos::View<Z...>::execution_space(), alpha, x, beta, y, gamma, z);
}

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... Y, class... A, class... X,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::MultArguments<ExecutionSpace, Kokkos::View<Y...>,
                                               Kokkos::View<A...>, Kokkos::View<X...>>)>
void mult(const ExecutionSpace& space, typename Kokkos::View<Y...>::const_value_type& gamma,
          const Kokkos::View<Y...>& y, typename Kokkos::View<A...>::const_value_type& alpha,
          const Kokkos::View<A...>& a, const Kokkos::View<X...>& x) {
  INLAY_SERVE(mult, (space, gamma, y, alpha, a, x),
              inlay::run(inlay::space_of(space),
                         inlay::mult_problem(gamma, y, alpha, a, x, "KokkosBlas::mult")));
}

template <INLAY_EXPLICIT_VIEWS, class... Y, class... A, class... X,
          INLAY_SERVED_IF(
              inlay::detail::ReplacedSpace<typename Kokkos::View<Y...>::execution_space>,
              inlay::MultArguments<typename Kokkos::View<Y...>::execution_space, Kokkos::View<Y...>,
                                   Kokkos::View<A...>, Kokkos::View<X...>>)>
void mult(typename Kokkos::View<Y...>::const_value_type& gamma, const Kokkos::View<Y...>& y,
          typename Kokkos::View<A...>::const_value_type& alpha, const Kokkos::View<A...>& a,
          const Kokkos::View<X...>& x) {
  KokkosBlas::mult(typename Kokkos::View<Y...>::execution_space(), gamma, y, alpha, a, x);
}

template <
    class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... R, class... X,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                    inlay::AbsArguments<ExecutionSpace, Kokkos::View<R...>, Kokkos::View<X...>>)>
void abs(const ExecutionSpace& space, const Kokkos::View<R...>& r, const Kokkos::View<X...>& x) {
  INLAY_SERVE(abs, (space, r, x),
              inlay::run(inlay::space_of(space), inlay::abs_problem(r, x, "KokkosBlas::abs")));
}

template <
    INLAY_EXPLICIT_VIEWS, class... R, class... X,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<typename Kokkos::View<R...>::execution_space>,
                    inlay::AbsArguments<typename Kokkos::View<R...>::execution_space,
                                        Kokkos::View<R...>, Kokkos::View<X...>>)>
void abs(const Kokkos::View<R...>& r, const Kokkos::View<X...>& x) {
  KokkosBlas::abs(typename Kokkos::View<R...>::execution_space(), r, x);
}

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... R, class... X,
          INLAY_SERVED_IF(
              inlay::detail::ReplacedSpace<ExecutionSpace>,
              inlay::ElementwiseArguments<ExecutionSpace, Kokkos::View<X...>, Kokkos::View<R...>>)>
void reciprocal(const ExecutionSpace& space, const Kokkos::View<R...>& r,
                const Kokkos::View<X...>& x) {
  INLAY_SERVE(reciprocal, (space, r, x),
              inlay::run(inlay::space_of(space),
                         inlay::reciprocal_problem(r, x, "KokkosBlas::reciprocal")));
}

template <
    INLAY_EXPLICIT_VIEWS, class... R, class... X,
    INLAY_SERVED_IF(inlay::detail::ReplacedSpace<typename Kokkos::View<R...>::execution_space>,
                    inlay::ElementwiseArguments<typename Kokkos::View<R...>::execution_space,
                                                Kokkos::View<X...>, Kokkos::View<R...>>)>
void reciprocal(const Kokkos::View<R...>& r, const Kokkos::View<X...>& x) {
  KokkosBlas::reciprocal(typename Kokkos::View<R...>::execution_space(), r, x);
}

}  // namespace KokkosBlas
