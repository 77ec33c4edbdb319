#include <unistd.h>

#include <algorithm>
#include <thread>

#include "arch/caches.hpp"
#include "arch/probe.hpp"
#include "inlay/detail/macros.hpp"

namespace inlay::arch {

const Caches& get_host_caches() {
  // Some systems, most Arm ones among them, report 0.
  const auto query_size = [](int name, long default_bytes) {
    return sysconf(name) > 0 ? sysconf(name) : default_bytes;
  };
  static const Caches caches{query_size(_SC_LEVEL1_DCACHE_SIZE, 32L << 10),
                             query_size(_SC_LEVEL2_CACHE_SIZE, 512L << 10)};
  return caches;
}

Device probe_host() {
  Device device;
  device.name = "the host";
// The device compilation pass has the host's macros, but not its builtins.
#if defined(__x86_64__) && !INLAY_DEVICE_PASS
  device.architecture = "x86_64";
#ifdef INLAY_AVX
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    device.instructions.emplace_back("avx2");
  }
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
    device.instructions.emplace_back("avx512");
  }
#endif
#elif defined(__aarch64__)
  device.architecture = "aarch64";
  device.instructions.emplace_back("neon");
#else
  device.architecture = "generic";
#endif
  device.compute_units = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
  device.team_scratch = device.unit_scratch = std::size_t{64} << 20;
  device.l2_bytes = get_host_caches().l2;
  return device;
}

}  // namespace inlay::arch
