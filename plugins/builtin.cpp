#include "runtime/builtin.hpp"

#include "operations.hpp"
#include "plugins.hpp"
#include "routines/reduction/gpu/on_host.hpp"

namespace inlay {

void add_builtin(Registry& registry) {
  registry.add_family("gemm", {need::operation<Problem>(), need::routine == "gemm"});
  registry.add_family("batched_gemm",
                      {need::operation<Problem>(), need::routine == "batched_gemm"});
  registry.add_family("reduce", {need::operation<ReductionProblem>()});
  for (const char* family : {"gemm.", "batched_gemm.", "reduce."}) {
    for (const Type type : element_types) {
      registry.add_family(detail::text(family, type), {need::type == type});
    }
  }
  for_each_operation([&]<class Op>(const Op& /*op*/) {
    if constexpr (HasRoutineTraits<Op>) {
      add_families<Op>(registry);
      RoutineTraits<Op>::add_host_components(registry);
    }
  });

  host::add_components(registry);
  vendor::add_components(registry);
#if defined(INLAY_CUDA) || defined(INLAY_HIP)
  registry.add<ReductionProblem>(
      {"reduce.on_host", 0, {need::backend != Backend::host}, &reduce_on_host});
#endif
#if defined(INLAY_CUDA)
  gpu::add_components(registry);
  cuda::add_components(registry);
#ifdef INLAY_HOPPER
  cuda::add_hopper_components(registry);
  cuda::add_half_wgmma(registry);
  cuda::add_sliced_wgmma(registry);
#endif
#elif defined(INLAY_HIP)
  gpu::add_components(registry);
  hip::add_components(registry);
#endif
  add_adapters(registry);
}

void add_adapters(Registry& registry) {
  for_each_operation([&]<class Op>(const Op& /*op*/) {
    if constexpr (requires { RoutineTraits<Op>::add_adapters(registry); }) {
      RoutineTraits<Op>::add_adapters(registry);
    }
  });
}

}  // namespace inlay
