#include "inlay/detail/fast_divmod.hpp"
#include "inlay/detail/for_each_index.hpp"
#include "inlay/team/index.hpp"
#include "routines/mixed_gemm/registration.hpp"
#include "routines/mixed_gemm/routine_traits.hpp"

namespace inlay {
namespace {

/// Teams take consecutive elements, in column-major order.
template <class From, class To>
struct ConversionKernel {
  static constexpr int threads = 256;

  /// 32 bytes in flight for each thread cover the latency of memory.
  static constexpr int unroll = 32 / sizeof(From);

  kernels::ConversionElement<From, To> element;
  detail::FastDivmod64 row_count;
  int element_count;

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    const int first = team.league_rank() * threads * unroll + thread_index(team);
    const auto for_each_element = [&](const auto& action) {
      INLAY_UNROLL
      for (int u = 0; u < unroll; ++u) {
        int j = first + u * threads;
        if (j >= element_count) break;
        const int i = row_count.divmod(j);
        action(u, i, j);
      }
    };
    // All loads come first, because the compiler cannot hoist them above the stores.
    To values[unroll] = {};
    for_each_element([&](int u, Index i, Index j) { values[u] = element.load(i, j); });
    for_each_element([&](int u, Index i, Index j) { element.to.store(i, j, values[u]); });
  }
};

template <class Launcher>
struct GpuMixedBackend {
  static constexpr const char* name_prefix = "gpu_";
  static constexpr std::size_t max_workspace_bytes = std::size_t{512} << 20;
  static constexpr Index min_blocked_work = Index{1} << 20;

  static Need get_need() { return need::backend != Backend::host; }

  template <class From, class To>
  static void convert(const Context& context, const Conversion& conversion) {
    using Kernel = ConversionKernel<From, To>;
    const Index count = conversion.rows * conversion.cols;
    Launcher::template launch<Kernel::threads, 4, 1>(
        "inlay::gemm convert", context.space,
        static_cast<int>(detail::ceil_div(count, Kernel::threads * Kernel::unroll)), 0,
        Kernel{kernels::ConversionElement<From, To>(conversion),
               detail::FastDivmod64(static_cast<int>(conversion.rows)), static_cast<int>(count)});
  }

  template <class C>
  static void run_direct(const BasicCall<MixedProblem>& call) {
    using Loop = detail::GridStrideLoop<kernels::DirectElement<C>>;
    const Index count = call.problem.m() * call.problem.n();
    const Index team_count = detail::min<Index>(detail::ceil_div(count, Loop::team_size), 1 << 20);
    Launcher::template launch<Loop::team_size, 1, 1>(
        "inlay::gemm mixed", call.space, static_cast<int>(team_count), 0,
        Loop{count, kernels::DirectElement<C>(call.problem)});
  }
};

}  // namespace

template <class Launcher>
void RoutineTraits<MixedProblem>::add_gpu_components(Registry& registry) {
  add_mixed_components<GpuMixedBackend<Launcher>>(registry);
}

template void RoutineTraits<MixedProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(Registry&);

}  // namespace inlay
