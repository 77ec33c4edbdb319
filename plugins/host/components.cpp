#include "routines/mixed_gemm/host/components.hpp"
#include "host/kernels.hpp"
#include "plugins.hpp"
#include "routines/gemm/host/gemm.hpp"
#include "routines/gemm/registration.hpp"
#include "routines/reduction/host/reduce.hpp"
#include "runtime/simd_targets.hpp"

namespace inlay::host {
namespace {

/// A long inner product of matrices with short rows gains nothing from 64-byte vectors, most of
/// which would straddle two cache lines.
[[maybe_unused]] bool is_preferred_avx512(const Call& call) {
  const Problem& p = call.problem;
  return p.k() < 1024 || (p.a.col_stride == 1 && p.b.row_stride == 1) ||
         detail::max(p.m(), p.n()) * size_of(p.a.type) > 32;
}

template <class Isa>
void add_simd(Registry& registry, const char* name, int rank, const KernelSets& sets, Needs needs) {
  needs.insert(needs.begin(), need::backend == Backend::host);
  add_widening_gemm(registry, name, rank, needs, sets.of[static_cast<int>(Type::f64)],
                    get_widening_kernels<Isa>().pack);
  for (const Type type : element_types) {
    const KernelSet* kernels = &sets.of[static_cast<int>(type)];
    add_with_batches(registry,
                     Component{detail::text("gemm.", type, '.', name),
                               rank,
                               needs,
                               [kernels](const Call& call) { gemm(call, *kernels); },
                               [kernels](const Call& call) { return plan_gemm(call, *kernels); },
                               {},
                               {},
                               true});
  }
}

void add_reductions(Registry& registry, const char* name, int rank,
                    const reduction::ReduceKernelSets& sets, Needs needs) {
  needs.insert(needs.begin(), need::backend == Backend::host);
  for (const Type type : element_types) {
    const reduction::ReduceKernels* kernels = &sets.of[static_cast<int>(type)];
    registry.add<ReductionProblem>(
        {detail::text("reduce.", type, '.', name), rank, needs,
         [kernels](const ReductionCall& call) { reduction::reduce(call, *kernels); },
         [kernels](const ReductionCall& call) { return reduction::plan_reduce(call, *kernels); }});
  }
}

}  // namespace

void add_components(Registry& registry) {
#ifdef INLAY_AVX
  add_simd<arch::Avx512>(
      registry, "avx512", 30, avx512_kernels,
      {need::instruction("avx512"),
       need::that("rows of over 32 bytes in a long inner product", &is_preferred_avx512)});
  add_simd<arch::Avx2>(registry, "avx2", 20, avx2_kernels, {need::instruction("avx2")});
  add_reductions(registry, "avx512", 30, avx512_reductions, {need::instruction("avx512")});
  add_reductions(registry, "avx2", 20, avx2_reductions, {need::instruction("avx2")});
#endif
  add_reductions(registry, "baseline", 10, baseline_reductions, {});
  add_simd<arch::Baseline>(registry, "baseline", 10, baseline_kernels, {});
  for (const Type type : element_types) {
    for (const char* family : {"gemm.", "batched_gemm."}) {
      registry.add({detail::text(family, type, ".direct"),
                    0,
                    {need::backend == Backend::host},
                    &direct_gemm,
                    &plan_direct_gemm,
                    {},
                    {},
                    true});
    }
  }
}

}  // namespace inlay::host
