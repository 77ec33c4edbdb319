#include <ostream>

#include "routines/gemm/adapter.hpp"
#include "routines/mixed_gemm/routine_traits.hpp"
#include "routines/mixed_gemm/test_traits.hpp"
#include "runtime/dispatcher.hpp"

namespace inlay {

template struct detail::Dispatcher<MixedProblem>;

std::ostream& operator<<(std::ostream& stream, const MixedProblem& problem) {
  return stream << "mixed_gemm " << problem.a.type << " by " << problem.b.type << " to "
                << problem.c.type << ": A " << problem.a << "; B " << problem.b << "; C "
                << problem.c << "; aligned to " << get_alignment(problem);
}

// Their kernels take the type of the output at run time.
void RoutineTraits<MixedProblem>::add_adapters(Registry& registry) {
  const auto components = get_components_by_path(registry);
  const auto add = [&](const std::string& name, const std::string& gemm_name,
                       const Needs& family_needs) {
    const std::string path = detail::text(family, ".f64.", name);
    const auto gemm = components.find("gemm.f32." + gemm_name);
    if (gemm == components.end() || components.contains(path)) return;
    const auto adapter =
        std::make_shared<GemmAdapter<MixedProblem, &to_mixed_product>>(path, gemm->second);
    adapter->needs.insert(adapter->needs.begin(), family_needs.begin(), family_needs.end());
    registry.insert(adapter);
  };
  const Need is_gemv = need::that<MixedProblem>("m = 1 or n = 1", [](const auto& call) {
    return call.problem.m() == 1 || call.problem.n() == 1;
  });
  for (const std::string name : {"short", "small", "large"}) {
    add("gemv_" + name, "gemv." + name, {need::backend != Backend::host, is_gemv});
  }
  for (const char* name : {"dmma", "deep_dmma"}) add(name, name, {});
}

}  // namespace inlay
