#pragma once

#include <cstddef>
#include <vector>

namespace inlay::test {

/// While it lasts, workspace allocations of over about `available_bytes` fail in the default
/// execution space's memory.
class MemoryExhaustion {
 public:
  explicit MemoryExhaustion(std::size_t available_bytes = 0);
  ~MemoryExhaustion();
  MemoryExhaustion(const MemoryExhaustion&) = delete;
  MemoryExhaustion& operator=(const MemoryExhaustion&) = delete;

 private:
  [[maybe_unused]] std::vector<void*> device_blocks_;
};

}  // namespace inlay::test
