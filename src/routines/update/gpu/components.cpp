#include "inlay/detail/launch_on.hpp"
#include "inlay/detail/type_dispatch.hpp"
#include "routines/update/gpu/kernel.hpp"
#include "routines/update/routine_traits.hpp"

namespace inlay {

template <Operation Op>
template <class Launcher>
void ElementwiseRoutineTraits<Op>::add_gpu_components(Registry& registry) {
  for_each_blas_type([&]<class T>(T /*zero*/) {
    const std::string path =
        detail::text(RoutineTraits<Op>::family, '.', type_of<T>, ".elementwise");
    registry.add<Op>({path, 100, {need::backend != Backend::host}, [](const BasicCall<Op>& call) {
                        elementwise::launch_loop<Launcher, T>(call.space,
                                                              elementwise::make_loop(call.problem));
                      }});
  });
}

template void ElementwiseRoutineTraits<UpdateProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(
    Registry&);
template void ElementwiseRoutineTraits<RotationProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(
    Registry&);
template void
ElementwiseRoutineTraits<RankUpdateProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(Registry&);

}  // namespace inlay
