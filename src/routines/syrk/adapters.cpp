// syrk on the GEMM kernels, which take a triangle as a run-time argument.

#include <optional>

#include "inlay/detail/for_each_index.hpp"
#include "routines/gemm/adapter.hpp"
#include "routines/gemm/tile_grid.hpp"
#include "routines/syrk/product.hpp"
#include "routines/syrk/routine_traits.hpp"
#include "runtime/host_instance.hpp"

namespace inlay {
namespace {

struct ClearImaginaryPart {
  Matrix c;

  INLAY_FUNCTION void operator()(Index i) const {
    const Index offset = 2 * i * (c.row_stride + c.col_stride) + 1;
    if (c.type == Type::c32) static_cast<float*>(c.data)[offset] = 0;
    if (c.type == Type::c64) static_cast<double*>(c.data)[offset] = 0;
  }
};

class TriangleAdapter final : public GemmAdapter<SyrkProblem, &to_triangle_product> {
 public:
  using GemmAdapter::GemmAdapter;

  void run(const AnyCall& call, const PlanStorage& plan) const override {
    // On a GPU, all complex kernels but the slices are a TiledGemm.
    if (call.space.backend != Backend::host && !path.ends_with(".slices")) {
      const Plan tiles = describe(call, plan).value();
      if (kernels::clears_diagonal(tiles.tile_m, tiles.tile_n)) return GemmAdapter::run(call, plan);
    }
    run_with_diagonal_rule(call_cast<SyrkProblem>(call), [&] { GemmAdapter::run(call, plan); });
  }
};

}  // namespace

void make_diagonal_real(const Space& space, const Matrix& c) {
  const ClearImaginaryPart clear{c};
#if INLAY_HAS_GPU
  if (space.backend != Backend::host) {
    return detail::for_each_index<detail::Gpu>("inlay::herk diagonal", space, c.rows, clear);
  }
#endif
  std::optional<host::InstanceLock> lock;
  if (space.backend == Backend::host) lock.emplace(space);
  for (Index i = 0; i < c.rows; ++i) clear(i);
}

void RoutineTraits<SyrkProblem>::add_adapters(Registry& registry) {
  const auto components = get_components_by_path(registry);
  for (const Type type : types) {
    for (const char* name : component_names) {
      const std::string suffix = detail::text('.', type, '.', name);
      const auto gemm = components.find("gemm" + suffix);
      if (gemm == components.end() || components.contains(family + suffix)) continue;
      registry.insert(std::make_shared<TriangleAdapter>(family + suffix, gemm->second));
    }
  }
}

}  // namespace inlay
