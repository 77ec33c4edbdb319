#pragma once

#include "inlay/kokkoskernels/overload.hpp"
#include "inlay/triangular.hpp"

#define INLAY_TRIANGULAR_OVERLOADS(name)                                                           \
  template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... A, class... B,                    \
            INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>,                          \
                            inlay::TriangularArguments<ExecutionSpace, Kokkos::View<A...>,         \
                                                       Kokkos::View<B...>>)>                       \
  void name(const ExecutionSpace& space, const char side[], const char uplo[], const char trans[], \
            const char diag[], typename Kokkos::View<B...>::const_value_type& alpha,               \
            const Kokkos::View<A...>& a, const Kokkos::View<B...>& b) {                            \
    INLAY_SERVE(                                                                                   \
        name, (space, side, uplo, trans, diag, alpha, a, b),                                       \
        inlay::run(inlay::space_of(space), inlay::name##_problem(side, uplo, trans, diag, alpha,   \
                                                                 a, b, "KokkosBlas::" #name)));    \
  }                                                                                                \
                                                                                                   \
  template <INLAY_EXPLICIT_VIEWS, class... A, class... B,                                          \
            INLAY_SERVED_IF(                                                                       \
                inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>,        \
                inlay::TriangularArguments<typename Kokkos::View<A...>::execution_space,           \
                                           Kokkos::View<A...>, Kokkos::View<B...>>)>               \
  void name(const char side[], const char uplo[], const char trans[], const char diag[],           \
            typename Kokkos::View<B...>::const_value_type& alpha, const Kokkos::View<A...>& a,     \
            const Kokkos::View<B...>& b) {                                                         \
    const typename Kokkos::View<A...>::execution_space space;                                      \
    INLAY_SERVE(                                                                                   \
        name, (side, uplo, trans, diag, alpha, a, b),                                              \
        inlay::run(inlay::space_of(space), inlay::name##_problem(side, uplo, trans, diag, alpha,   \
                                                                 a, b, "KokkosBlas::" #name)));    \
  }

namespace KokkosBlas {

INLAY_TRIANGULAR_OVERLOADS(trsm)
INLAY_TRIANGULAR_OVERLOADS(trmm)

}  // namespace KokkosBlas

#undef INLAY_TRIANGULAR_OVERLOADS
