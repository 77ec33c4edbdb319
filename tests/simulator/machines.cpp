#include "simulator/machines.hpp"

#include <deque>

#include "plugins.hpp"
#include "simulator/gpu.hpp"
#include "support/devices.hpp"

// The plugins' add_components, as CMakeLists.txt compiles them.
namespace inlay {
namespace cuda {
void add_components_32(Registry&);
}
namespace gpu {
void add_components_32(Registry&);
void add_batched_components_32(Registry&);
void add_dots_components_64(Registry&);
void add_reduce_components_64(Registry&);
void add_portable_components_64(Registry&);
}  // namespace gpu
}  // namespace inlay

namespace inlay::simulator {
namespace {

Device with_clusters(Device device) {
  device.hardware.emplace_back("clusters");
  return device;
}

Device make_hopper(int compute_units) {
  Device device = with_clusters(test::h100_like(compute_units));
  device.instructions.emplace_back("wgmma");
  device.hardware.emplace_back("bulk_copy");
  return device;
}

void add_sm_90a_components(Registry& registry) {
  cuda::add_hopper_components(registry);
  cuda::add_half_wgmma(registry);
  cuda::add_sliced_wgmma(registry);
}

}  // namespace

const test::Target& get_complete_hopper() {
  static const Gpu gpu(make_hopper(4), {cuda::add_components_32, add_sm_90a_components});
  return gpu;
}

std::vector<const test::Target*> simulated_gpus(int compute_units) {
  static std::deque<Gpu> gpus;
  const auto add_gpu = [](const Device& device, const std::vector<Gpu::Plugin>& plugins) {
    return &gpus.emplace_back(device, plugins);
  };
  // Only the components whose path contains `pattern`: the others are those of gfx942 or gfx1100.
  const auto add_amd_gpu = [&](const char* target, const Gpu::Plugin& plugin, const char* pattern,
                               int units) {
    return add_gpu(test::amd_like(target, units), {[&](Registry& registry) {
                     const Gpu complete(test::amd_like(target), {plugin});
                     for (const auto& component : complete.get_registry().get_components()) {
                       if (component->path.find(pattern) != std::string::npos)
                         registry.insert(component);
                     }
                   }});
  };
  // The first has as many clusters as the others have compute units.
  return {add_gpu(make_hopper(2 * compute_units), {add_sm_90a_components}),
          add_gpu(with_clusters(test::h100_like(compute_units)),
                  {cuda::add_components_32, gpu::add_components_32}),
          add_gpu(test::mi300_like(compute_units),
                  {add_cdna_components, add_streaming_components, gpu::add_dots_components_64,
                   gpu::add_reduce_components_64, gpu::add_portable_components_64}),
          add_gpu(test::rdna_like(compute_units), {add_wave32_components, add_streaming_components,
                                                   gpu::add_batched_components_32}),
          add_amd_gpu("gfx90a", add_cdna_components, "f16.mfma_screened", compute_units),
          add_amd_gpu("gfx950", add_cdna_components, "f16.mfma", compute_units),
          add_amd_gpu("gfx1201", add_wave32_components, "wmma", compute_units),
          add_amd_gpu("gfx1250", add_wave32_components, "wmma", 2 * compute_units)};
}

}  // namespace inlay::simulator
