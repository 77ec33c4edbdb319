#include "support/tools.hpp"

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <cstring>

namespace inlay::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using Handle = Kokkos::Tools::SpaceHandle;

Events seen;

void begin(std::vector<std::string>& list, const char* label) {
  list.emplace_back(label);
  ++seen.unclosed;
}

class Listener {
 public:
  Listener() {
    tools::set_push_region_callback([](const char* label) { begin(seen.regions, label); });
    tools::set_pop_region_callback([] { --seen.unclosed; });
    tools::set_begin_parallel_for_callback(
        [](const char* label, std::uint32_t, std::uint64_t*) { begin(seen.kernels, label); });
    tools::set_end_parallel_for_callback([](std::uint64_t) { --seen.unclosed; });
    tools::set_allocate_data_callback([](Handle, const char* label, const void*, std::uint64_t) {
      seen.allocations.emplace_back(label);
    });
    tools::set_begin_deep_copy_callback(
        [](Handle, const char* label, const void*, Handle, const char*, const void*,
           std::uint64_t) { seen.deep_copies.emplace_back(label); });
    tools::set_begin_fence_callback([](const char* label, std::uint32_t, std::uint64_t*) {
      // Kokkos fences round each kernel for the tool's own sake.
      if (std::strstr(label, "Kokkos::Tools") == nullptr) seen.fences.emplace_back(label);
    });
  }
  ~Listener() { tools::set_callbacks(before_); }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

 private:
  tools::EventSet before_ = tools::get_callbacks();
};

}  // namespace

Events events_of(const std::function<void()>& action) {
  seen = {};
  const Listener listener;
  action();
  return seen;
}

}  // namespace inlay::test
