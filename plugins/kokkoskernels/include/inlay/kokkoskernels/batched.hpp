#pragma once

// A more specialized overload than Kokkos Kernels' own, which remains the fallback.

#include <type_traits>

#include "inlay/batched_gemm.hpp"
#include "inlay/kokkoskernels/overload.hpp"

namespace inlay::detail {

template <class Op>
inline constexpr const char* transpose_flag =
    std::is_same_v<Op, KokkosBatched::Trans::NoTranspose>     ? "N"
    : std::is_same_v<Op, KokkosBatched::Trans::Transpose>     ? "T"
    : std::is_same_v<Op, KokkosBatched::Trans::ConjTranspose> ? "C"
                                                              : nullptr;

template <class TransA, class TransB, class Batch, class Number, class A, class B, class C>
int run_batched_gemm(const Number& alpha, const A& a, const B& b, const Number& beta, const C& c) {
  using Factor = detail::Factor<C>;
  constexpr bool is_batch_first = std::is_same_v<Batch, KokkosBatched::BatchLayout::Left>;
  static_assert(is_batch_first || std::is_same_v<Batch, KokkosBatched::BatchLayout::Right>,
                "KokkosBatched::BatchedGemm: the batch layout must be Left or Right");
  const typename C::execution_space space;
  inlay::run(space_of(space),
             inlay::batched_gemm_problem(transpose_flag<TransA>, transpose_flag<TransB>,
                                         Factor(alpha), a, b, Factor(beta), c,
                                         is_batch_first ? BatchIndex::first : BatchIndex::last,
                                         "KokkosBatched::BatchedGemm"));
  return 0;
}

}  // namespace inlay::detail

namespace KokkosBatched {

/// The handle only chooses among Kokkos Kernels' own algorithms, so it is not read.
template <
    class TransA, class TransB, class Batch, class Handle, class Scalar, INLAY_EXPLICIT_VIEWS,
    class... A, class... B, class... C,
    INLAY_SERVED_IF(
        inlay::detail::ReplacedSpace<typename Kokkos::View<C...>::execution_space>,
        inlay::BatchedGemmArguments<typename Kokkos::View<C...>::execution_space,
                                    Kokkos::View<A...>, Kokkos::View<B...>, Kokkos::View<C...>>)>
int BatchedGemm([[maybe_unused]] Handle* const handle, const Scalar alpha,
                const Kokkos::View<A...>& a, const Kokkos::View<B...>& b, const Scalar beta,
                const Kokkos::View<C...>& c) {
  INLAY_SERVE_TEMPLATE(
      BatchedGemm, (<TransA, TransB, Batch>), (handle, alpha, a, b, beta, c),
      inlay::detail::run_batched_gemm<TransA, TransB, Batch>(alpha, a, b, beta, c));
}

}  // namespace KokkosBatched
