#pragma once

#include "inlay/kokkoskernels/overload.hpp"
#include "inlay/triangular.hpp"

/// The namespace of trtri depends on the release of Kokkos Kernels.
#define INLAY_TRTRI_OVERLOAD(library)                                                             \
  namespace library {                                                                             \
  template <                                                                                      \
      INLAY_EXPLICIT_VIEWS, class... A,                                                           \
      INLAY_SERVED_IF(inlay::detail::ReplacedSpace<typename Kokkos::View<A...>::execution_space>, \
                      inlay::TrtriArguments<typename Kokkos::View<A...>::execution_space,         \
                                            Kokkos::View<A...>>)>                                 \
  int trtri(const char uplo[], const char diag[], const Kokkos::View<A...>& a) {                  \
    const typename Kokkos::View<A...>::execution_space space;                                     \
    INLAY_SERVE(                                                                                  \
        trtri, (uplo, diag, a),                                                                   \
        inlay::detail::invert_if_nonsingular(                                                     \
            inlay::space_of(space), inlay::trtri_problem(uplo, diag, a, #library "::trtri")));    \
  }                                                                                               \
  }
