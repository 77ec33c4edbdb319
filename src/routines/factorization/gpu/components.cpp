#include <array>

#include "inlay/arch/fma.hpp"
#include "inlay/arch/mfma.hpp"
#include "inlay/arch/mma.hpp"
#include "inlay/detail/launch_on.hpp"
#include "inlay/detail/type_dispatch.hpp"
#include "inlay/views.hpp"
#include "routines/factorization/gpu/cholesky.hpp"
#include "routines/factorization/gpu/lu.hpp"
#include "routines/factorization/routine_traits.hpp"

namespace inlay {
namespace kernels {

/// Whether the launcher's GPUs are AMD's. A simulated wave of 64 stands for CDNA.
template <class Launcher, class Space = typename Launcher::execution_space>
inline constexpr bool launches_on_amd =
    std::is_same_v<Space, detail::Gpu> ? detail::gpu_backend == Backend::hip
                                       : arch::Intrinsics<Space>::wave_size == 64;

template <class Launcher, class T, class Instruction, class LoadPolicy>
void add_cholesky_component(Registry& registry, const char* name, int rank, Needs needs) {
  // RDNA, which runs the FMA form, has half of CDNA's registers.
  constexpr int strip_width = Instruction::k == 1 ? 64 / sizeof(T) : is_complex<T> ? 8 : 16;
  using TeamShape = Shape<64, 64, strip_width>;
  using WaveShape = Shape<32, Instruction::lanes / 2>;
  // A second team on a compute unit would delay the tiles on the critical path.
  using Configuration = Tile<T, Instruction, TeamShape, WaveShape, LoadPolicy, 1>;
  registry.add(PlannedComponent<CholeskyLauncher<Launcher, Configuration>>{
      {detail::text("cholesky.", type_of<T>, '.', name), rank, std::move(needs)}, {}});
}

/// A thread holds at most 512 bytes of the matrix, and 256 of L.
template <class T, int Rows, int Width, int ClusterSize = 1>
using LuShapeOf = LuShape<T, Rows, (sizeof(T) > 8 ? Width / 2 : Width),
                          detail::min(8, 32 / Rows) / (sizeof(T) > 8 ? 2 : 1), ClusterSize>;

/// The same with 128 bytes of L, which fits the 256 registers of RDNA.
template <class T, int Rows, int Width>
using PortableLuShape =
    LuShape<T, Rows, LuShapeOf<T, Rows, Width>::width, 32 / Rows / (sizeof(T) / 4)>;

template <class Launcher, class T>
void add_lu_components(Registry& registry) {
  using Small = LuShapeOf<T, 1, 32>;
  const auto add = [&](const char* name, int rank, const Need& need, auto variants) {
    registry.add<LuProblem>({detail::text("lu.", type_of<T>, '.', name),
                             rank,
                             {need},
                             [variants](const BasicCall<LuProblem>& call) {
                               run_lu<Launcher, Small>(call, variants);
                             }});
  };
  const auto small = make_lu_variant<Launcher, Small>();

  add("dataflow", 100, need::backend != Backend::host,
      std::array{small, make_lu_variant<Launcher, PortableLuShape<T, 4, 16>>(),
                 make_lu_variant<Launcher, PortableLuShape<T, 8, 8>>()});
  if constexpr (arch::DistributedScratch<typename Launcher::execution_space>::exists) {
    add("cluster", 200, need::hardware("clusters"),
        std::array{small, make_lu_variant<Launcher, LuShapeOf<T, 2, 32, 8>>(),
                   make_lu_variant<Launcher, LuShapeOf<T, 8, 8, 8>>()});
  }
}

template <class Launcher, class T>
class GpuRowSwapper final : public factorization::RowSwapper {
 public:
  explicit GpuRowSwapper(const Context& context) : context_(context) {}

  void swap_rows(const factorization::RowSwaps& swaps, const Matrix& x, int* info) const override {
    launch_row_swaps<Launcher, T>(context_, swaps, x, info);
  }

 private:
  const Context& context_;
};

}  // namespace kernels

template <class Launcher>
void RoutineTraits<CholeskyProblem>::add_gpu_components(Registry& registry) {
  for_each_blas_type([&]<class T>(T /*zero*/) {
    using namespace kernels;
    using Real = RealOf<T>;
    add_cholesky_component<Launcher, T, arch::Fma<Real>, StagedLoadPolicy>(
        registry, "dataflow", 100, {need::backend != Backend::host});
    if constexpr (launches_on_amd<Launcher>) {
      add_cholesky_component<Launcher, T, arch::Mfma<Real, 4>, StagedLoadPolicy>(
          registry, "mfma", 200, {need::instruction(detail::text("mfma.", type_of<Real>))});
    } else {
      // Floats are widened, which pays only where FP64 is fast.
      Needs needs{need::instruction("mma.f64"), need::hardware("async_copy")};
      if (sizeof(Real) == 4) needs.push_back(need::hardware("fast_f64"));
      add_cholesky_component<Launcher, T, arch::MmaF64, AsyncLoadPolicy<3>>(registry, "dmma", 200,
                                                                            needs);
    }
  });
}

template <class Launcher>
void RoutineTraits<LuProblem>::add_gpu_components(Registry& registry) {
  for_each_blas_type(
      [&]<class T>(T /*zero*/) { kernels::add_lu_components<Launcher, T>(registry); });
}

template <class Launcher>
void RoutineTraits<FactoredSolveProblem>::add_gpu_components(Registry& registry) {
  for_each_blas_type([&]<class T>(T /*zero*/) {
    registry.add<FactoredSolveProblem>({detail::text("factored_solve.", type_of<T>, ".gpu"),
                                        100,
                                        {need::backend != Backend::host},
                                        [](const BasicCall<FactoredSolveProblem>& call) {
                                          factorization::solve_with_factors(
                                              call, call.problem,
                                              kernels::GpuRowSwapper<Launcher, T>(call));
                                        }});
  });
}

template void RoutineTraits<CholeskyProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(Registry&);
template void RoutineTraits<LuProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(Registry&);
template void RoutineTraits<FactoredSolveProblem>::add_gpu_components<LaunchOn<detail::Gpu>>(
    Registry&);

}  // namespace inlay
