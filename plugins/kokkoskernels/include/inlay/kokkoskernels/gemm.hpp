#pragma once

#include "inlay/gemm.hpp"
#include "inlay/kokkoskernels/overload.hpp"

namespace KokkosBlas {

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... A, class... B, class... C,
          INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,
                          inlay::GemmArguments<ExecutionSpace, Kokkos::View<A...>,
                                               Kokkos::View<B...>, Kokkos::View<C...>>)>
void gemm(const ExecutionSpace& space, const char transA[], const char transB[],
          typename Kokkos::View<A...>::const_value_type& alpha, const Kokkos::View<A...>& a,
          const Kokkos::View<B...>& b, typename Kokkos::View<C...>::const_value_type& beta,
          const Kokkos::View<C...>& c) {
  INLAY_SERVE(gemm, (space, transA, transB, alpha, a, b, beta, c),
              inlay::run(inlay::space_of(space), inlay::gemm_problem(transA, transB, alpha, a, b,
                                                                     beta, c, "KokkosBlas::gemm")));
}

template <INLAY_EXPLICIT_VIEWS, class... A, class... B, class... C,
          INLAY_SERVED_IF(
              inlay::detail::ReplacedSpace<typename Kokkos::View<C...>::execution_space>,
              inlay::GemmArguments<typename Kokkos::View<C...>::execution_space, Kokkos::View<A...>,
                                   Kokkos::View<B...>, Kokkos::View<C...>>)>
void gemm(const char transA[], const char transB[],
          typename Kokkos::View<A...>::const_value_type& alpha, const Kokkos::View<A...>& a,
          const Kokkos::View<B...>& b, typename Kokkos::View<C...>::const_value_type& beta,
          const Kokkos::View<C...>& c) {
  KokkosBlas::gemm(typename Kokkos::View<C...>::execution_space(), transA, transB, alpha, a, b,
                   beta, c);
}

}  // namespace KokkosBlas
