#pragma once

// More specialized overloads than Kokkos Kernels' own, which remain the fallback. Its forms without
// an execution space call those with one, and so reach these.

#include "inlay/kokkoskernels/overload.hpp"
#include "inlay/qr.hpp"

namespace inlay::detail {

template <class Info, class ExecutionSpace>
concept QrInfoView =
    ReplacedSpace<ExecutionSpace> && StridedView<Info> && HasRank<Info, 1> &&
    std::is_same_v<typename Info::value_type, int> && AccessibleFrom<Info, ExecutionSpace>;

/// A bad argument throws, and QR cannot fail otherwise, so info is always zero.
template <class ExecutionSpace, class Info>
void run_qr(const ExecutionSpace& space, const QrProblem& problem, const Info& info) {
  if (info.extent(0) == 0) fail(problem.caller, ": info has 0 elements; it must have at least 1");
  run(space_of(space), problem);
  if constexpr (backend_of<ExecutionSpace> == Backend::host) {
    info(0) = 0;
  } else {
    using Element = Kokkos::View<int, typename Info::memory_space, Kokkos::MemoryUnmanaged>;
    Kokkos::deep_copy(space, Element(info.data()), 0);
  }
}

}  // namespace inlay::detail

namespace KokkosLapack {

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... A, class... Tau, class... Info,
          INLAY_SERVED_IF(
              inlay::detail::QrInfoView<Kokkos::View<Info...>, ExecutionSpace>,
              inlay::GeqrfArguments<ExecutionSpace, Kokkos::View<A...>, Kokkos::View<Tau...>>)>
void geqrf(const ExecutionSpace& space, const Kokkos::View<A...>& a,
           const Kokkos::View<Tau...>& tau, const Kokkos::View<Info...>& info) {
  INLAY_SERVE(
      geqrf, (space, a, tau, info),
      inlay::detail::run_qr(space, inlay::geqrf_problem(a, tau, "KokkosLapack::geqrf"), info));
}

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... A, class... Tau, class... Info,
          INLAY_SERVED_IF(
              inlay::detail::QrInfoView<Kokkos::View<Info...>, ExecutionSpace>,
              inlay::GegqrArguments<ExecutionSpace, Kokkos::View<A...>, Kokkos::View<Tau...>>)>
void gegqr(const ExecutionSpace& space, const int k, const Kokkos::View<A...>& a,
           const Kokkos::View<Tau...>& tau, const Kokkos::View<Info...>& info) {
  INLAY_SERVE(
      gegqr, (space, k, a, tau, info),
      inlay::detail::run_qr(space, inlay::gegqr_problem(k, a, tau, "KokkosLapack::gegqr"), info));
}

template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class = void, class... A, class... Tau,
          class... C, class... Info,
          INLAY_SERVED_IF(inlay::detail::QrInfoView<Kokkos::View<Info...>, ExecutionSpace>,
                          inlay::GemqrArguments<ExecutionSpace, Kokkos::View<A...>,
                                                Kokkos::View<Tau...>, Kokkos::View<C...>>)>
void gemqr(const ExecutionSpace& space, const char side[], const char trans[],
           const Kokkos::View<A...>& a, const Kokkos::View<Tau...>& tau,
           const Kokkos::View<C...>& c, const Kokkos::View<Info...>& info) {
  INLAY_SERVE(
      gemqr, (space, side, trans, a, tau, c, info),
      inlay::detail::run_qr(
          space, inlay::gemqr_problem(side, trans, a, tau, c, "KokkosLapack::gemqr"), info));
}

}  // namespace KokkosLapack
