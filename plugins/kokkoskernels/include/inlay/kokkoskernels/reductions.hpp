#pragma once

// More specialized overloads than Kokkos Kernels' own, which remain the fallback. Partial ordering
// requires each to name its View types, so macros generate them.

#include "inlay/kokkoskernels/overload.hpp"
#include "inlay/reductions.hpp"

#define INLAY_OVERLOAD(name, templates, parameters, types, ...)                              \
  template <INLAY_LIST templates,                                                            \
            INLAY_SERVED_IF(                                                                 \
                std::remove_const_t<decltype(inlay::name)>::replaces<INLAY_LIST types>())>   \
  auto name(INLAY_LIST parameters) {                                                         \
    INLAY_SERVE(name, (__VA_ARGS__), inlay::name.run_as("KokkosBlas::" #name, __VA_ARGS__)); \
  }

// With and without an execution space, and with and without a result View.
#define INLAY_OVERLOADS(name, templates, inputs, types, ...)                                     \
  INLAY_OVERLOAD(name, (INLAY_EXPLICIT_VIEWS, INLAY_LIST templates), inputs, types, __VA_ARGS__) \
  INLAY_OVERLOAD(name, (class Space, INLAY_EXPLICIT_VIEWS, INLAY_LIST templates),                \
                 (const Space& space, INLAY_LIST inputs), (Space, INLAY_LIST types), space,      \
                 __VA_ARGS__)                                                                    \
  INLAY_OVERLOAD(name, (INLAY_EXPLICIT_VIEWS, class... R, INLAY_LIST templates),                 \
                 (const Kokkos::View<R...>& r, INLAY_LIST inputs),                               \
                 (Kokkos::View<R...>, INLAY_LIST types), r, __VA_ARGS__)                         \
  INLAY_OVERLOAD(name, (class Space, INLAY_EXPLICIT_VIEWS, class... R, INLAY_LIST templates),    \
                 (const Space& space, const Kokkos::View<R...>& r, INLAY_LIST inputs),           \
                 (Space, Kokkos::View<R...>, INLAY_LIST types), space, r, __VA_ARGS__)

#define INLAY_OF_X(name) \
  INLAY_OVERLOADS(name, (class... X), (const Kokkos::View<X...>& x), (Kokkos::View<X...>), x)

// Kokkos Kernels takes x and w of one type. Two types here would not be more specialized.
#define INLAY_OF_X_AND_W(name)                                                                    \
  INLAY_OVERLOADS(name, (class... X), (const Kokkos::View<X...>& x, const Kokkos::View<X...>& w), \
                  (Kokkos::View<X...>, Kokkos::View<X...>), x, w)

namespace KokkosBlas {

INLAY_OVERLOADS(dot, (class... X, class... Y),
                (const Kokkos::View<X...>& x, const Kokkos::View<Y...>& y),
                (Kokkos::View<X...>, Kokkos::View<Y...>), x, y)
INLAY_OVERLOAD(asum, (INLAY_EXPLICIT_VIEWS, class... X), (const Kokkos::View<X...>& x),
               (Kokkos::View<X...>), x)
INLAY_OF_X(sum)
INLAY_OF_X(nrm1)
INLAY_OF_X(nrm2)
INLAY_OF_X(nrm2_squared)
INLAY_OF_X(nrminf)
INLAY_OF_X(iamax)
INLAY_OF_X_AND_W(nrm2w)
INLAY_OF_X_AND_W(nrm2w_squared)

}  // namespace KokkosBlas

#undef INLAY_OF_X_AND_W
#undef INLAY_OF_X
#undef INLAY_OVERLOADS
#undef INLAY_OVERLOAD
