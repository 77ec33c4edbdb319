#include "arch/amd_targets.hpp"
#include "arch/probe.hpp"
#include "inlay/arch/runtime.hpp"

namespace inlay::arch {

Device probe_gpu(int ordinal) {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, ordinal), "reading the device's properties");

  Device device;
  device.backend = Backend::hip;
  device.name = properties.name;
  const std::string target = properties.gcnArchName;  // "gfx90a:sramecc+:xnack-"
  device.architecture = target.substr(0, target.find(':'));
  device.compute_units = properties.multiProcessorCount;
  device.wave_size = properties.warpSize;
  device.team_scratch = device.unit_scratch = properties.sharedMemPerBlock;
  device.l2_bytes = properties.l2CacheSize;
  add_amd_capabilities(device);
  return device;
}

}  // namespace inlay::arch
