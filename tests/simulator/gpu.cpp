#include "simulator/gpu.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "inlay/workspace.hpp"
#include "runtime/builtin.hpp"
#include "runtime/selection.hpp"
#include "simulator/half_sums.hpp"
#include "simulator/scratch.hpp"

namespace inlay::simulator {

Gpu::Gpu(Device device, const std::vector<Plugin>& plugins)
    : device_(std::move(device)), order_(device_.name) {
  add_builtin(registry_);
  for (const Plugin& plugin : plugins) plugin(registry_);
  add_adapters(registry_);
  // For the nested calls of components.
  set_registry_lookup([](const Space& space) {
    const bool is_simulated = space.backend != Backend::host && space.instance != nullptr;
    return is_simulated ? &of(space).get_registry() : nullptr;
  });
}

Context Gpu::get_context() const { return make_context({device_.backend, false, this}, device_); }

void Gpu::execute(const AnyComponent& component, const AnyCall& call,
                  const Dispatch& /*dispatch*/) const {
  constexpr std::size_t max_state_bytes = 8192;  // of an OperandTransform, which its plan omits
  const std::size_t bytes =
      component.describe(call).value_or(Plan()).workspace_bytes + max_state_bytes;

  // The component acquires this same buffer. An earlier run's partial sums could hide a race.
  {
    const Workspace workspace(call.space, bytes);
    poison(workspace.data<void>(), bytes);
  }
  try {
    component.run(call);
  } catch (const std::exception&) {
    release_workspace();  // an aborted kernel leaves its counters nonzero
    throw;
  }
  const Workspace workspace(call.space, bytes);
  if (std::count(workspace.counters(), workspace.counters() + Workspace::counter_count, 0) !=
      Workspace::counter_count) {
    std::fill_n(workspace.counters(), Workspace::counter_count, 0);
    detail::fail("the kernel leaves a workspace counter above zero");
  }
}

void Gpu::launch(const Grid& grid, const std::function<void()>& kernel) const {
  if (grid.wave_size != device_.wave_size || grid.team_size > 1024 ||
      grid.scratch_bytes > device_.team_scratch) {
    detail::fail(device_.name, " cannot run teams of ", grid.team_size, " threads in waves of ",
                 grid.wave_size, " with ", grid.scratch_bytes, " bytes of scratch");
  }
  const bool has_clusters =
      std::count(device_.hardware.begin(), device_.hardware.end(), "clusters") > 0;
  if (grid.cluster_size > 1 && (!has_clusters || grid.league_size % grid.cluster_size != 0)) {
    detail::fail(device_.name, " cannot run ", grid.league_size, " teams in clusters of ",
                 grid.cluster_size);
  }
  half_sum = get_half_sum(device_.architecture);
  run_grid(grid, order_, kernel);
}

}  // namespace inlay::simulator
