#include "inlay/detail/launch_on.hpp"
#include "inlay/detail/type_dispatch.hpp"
#include "routines/syrk/compositions.hpp"
#include "routines/syrk/gpu/merge_kernel.hpp"
#include "routines/syrk/routine_traits.hpp"

namespace inlay {

template <class Launcher, class T>
void launch_merge(const Context& context, const Merge& merge) {
  using Kernel = kernels::MergeKernel<T>;
  const Kernel kernel(merge);
  Launcher::template launch<Kernel::threads, 3, 1>("inlay::gemm mirror", context.space,
                                                   kernel.get_team_count(),
                                                   scratch_size<typename Kernel::Square>(), kernel);
}

template <class Launcher>
void RoutineTraits<SyrkProblem>::add_gpu_components(Registry& registry) {
  for_each_blas_type([&]<class T>(T /*zero*/) {
    add_gpu_compositions(registry, type_of<T>, &launch_merge<Launcher, T>);
  });
}

template void RoutineTraits<SyrkProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(Registry&);

}  // namespace inlay
