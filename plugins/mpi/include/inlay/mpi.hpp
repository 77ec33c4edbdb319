#pragma once

// Products, reductions and orthogonalization over the ranks of a communicator. Every call is
// collective, and its result is ready on return. If a call fails on one rank, it throws on all
// ranks.

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include "inlay/gemm.hpp"
#include "inlay/orthogonalize.hpp"
#include "inlay/reductions.hpp"

namespace inlay::mpi {

struct Options {
  /// Whether MPI accepts device pointers. If not, bands are staged in pinned host memory. If it is
  /// set on any rank, all ranks use blocking collectives.
  bool gpu_aware = false;

  /// The approximate size of the part of C in one collective. It must be equal on all ranks.
  std::size_t band_bytes = std::size_t{4} << 20;
};

/// A private duplicate of a communicator, with resources cached between calls. One thread may use
/// it at a time. It must be destroyed before Kokkos and MPI are finalized.
class Ranks {
 public:
  explicit Ranks(MPI_Comm comm, Options options = {});

  /// From a Teuchos::Comm, where Teuchos_DefaultMpiComm.hpp is included.
  template <class Comm, class = decltype(getRawMpiComm(std::declval<const Comm&>()))>
  explicit Ranks(const Comm& comm, Options options = {}) : Ranks(getRawMpiComm(comm), options) {}

  ~Ranks();

  struct State;
  State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

namespace detail {

/// Validates the arguments. The library calls it, so that it can propagate an exception to the
/// other ranks. Construct it with std::cref, which does not allocate.
template <Operation Op>
using ProblemFactory = std::function<Op()>;

/// Returns the region of C that holds the sum.
Region multiply_and_sum(const Space& space, Ranks& ranks, const char* caller,
                        const ProblemFactory<Problem>& make_problem, bool is_scattered);

void reduce(const Space& space, Ranks& ranks, const char* caller,
            const ProblemFactory<ReductionProblem>& make_problem);

/// Returns the numerical rank.
int orthogonalize(const Space& space, Ranks& ranks, const char* caller,
                  const ProblemFactory<OrthogonalizeProblem>& make_problem);

/// The call signatures of a reduction over rows that are distributed across ranks.
template <ReductionKind kind>
struct DistributedReduction {
  const char* name;

  template <class ExecutionSpace, class First, class... Rest>
  auto operator()(const ExecutionSpace& space, Ranks& ranks, const First& first,
                  const Rest&... rest) const {
    const inlay::detail::Reduction<kind> local{name};
    using Returned = decltype(local(space, first, rest...));
    if constexpr (std::is_void_v<Returned>) {
      const auto make_problem = [&] { return local.get_problem_factory()(first, rest...); };
      reduce(space_of(space), ranks, name, std::cref(make_problem));
    } else {
      Returned result{};
      (*this)(space, ranks, Kokkos::View<Returned, Kokkos::HostSpace>(&result), first, rest...);
      return result;
    }
  }
};

}  // namespace detail

/// C = alpha op(A) op(B) + beta C on each rank, followed by an allreduce of C. Each band of C is
/// sent as soon as it is computed. The ranks may differ in k, which may be 0.
template <class ExecutionSpace, class A, class B, class C>
  requires GemmArguments<ExecutionSpace, A, B, C> && HaveProductTypes<A, B, C>
void gemm_allreduce(const ExecutionSpace& space, Ranks& ranks, const char* trans_a,
                    const char* trans_b, const typename C::const_value_type& alpha, const A& a,
                    const B& b, const typename C::const_value_type& beta, const C& c) {
  const char* const caller = "inlay::mpi::gemm_allreduce";
  const auto make_problem = [&] {
    return gemm_problem(trans_a, trans_b, alpha, a, b, beta, c, caller);
  };
  detail::multiply_and_sum(space_of(space), ranks, caller, std::cref(make_problem), false);
}

/// The same, but each rank gets only its share of the sum, in the part of C that is returned: whole
/// columns, or whole rows if C is row-major or one column. The rest of its C is unspecified.
template <class ExecutionSpace, class A, class B, class C>
  requires GemmArguments<ExecutionSpace, A, B, C> && HaveProductTypes<A, B, C>
Region gemm_reduce_scatter(const ExecutionSpace& space, Ranks& ranks, const char* trans_a,
                           const char* trans_b, const typename C::const_value_type& alpha,
                           const A& a, const B& b, const typename C::const_value_type& beta,
                           const C& c) {
  const char* const caller = "inlay::mpi::gemm_reduce_scatter";
  const auto make_problem = [&] {
    return gemm_problem(trans_a, trans_b, alpha, a, b, beta, c, caller);
  };
  return detail::multiply_and_sum(space_of(space), ranks, caller, std::cref(make_problem), true);
}

/// inlay::orthogonalize for rows of Q and X that are distributed across ranks, of which some may
/// have none. All get the same C and R, and the numerical rank. Either all run on GPUs or none
/// does.
template <class ExecutionSpace, class Q, class X, class C, class R>
  requires OrthogonalizeArguments<ExecutionSpace, Q, X, C, R>
int orthogonalize(const ExecutionSpace& space, Ranks& ranks, const Q& q, const X& x, const C& c,
                  const R& r) {
  const char* const caller = "inlay::mpi::orthogonalize";
  const auto make_problem = [&] { return orthogonalize_problem(q, x, c, r, nullptr, caller); };
  return detail::orthogonalize(space_of(space), ranks, caller, std::cref(make_problem));
}

/// The distributed versions of inlay::dot and so on: `nrm2(space, ranks, x)` or `nrm2(space, ranks,
/// r, x)`.
inline constexpr detail::DistributedReduction<ReductionKind::dot> dot{"inlay::mpi::dot"};
inline constexpr detail::DistributedReduction<ReductionKind::sum> sum{"inlay::mpi::sum"};
inline constexpr detail::DistributedReduction<ReductionKind::nrm1> nrm1{"inlay::mpi::nrm1"};
inline constexpr detail::DistributedReduction<ReductionKind::nrm2> nrm2{"inlay::mpi::nrm2"};
inline constexpr detail::DistributedReduction<ReductionKind::nrminf> nrminf{"inlay::mpi::nrminf"};

}  // namespace inlay::mpi
