#include "arch/memory_exhaustion.hpp"

#include <atomic>
#include <limits>
#include <new>

#include "inlay/arch/runtime.hpp"

#if INLAY_HAS_GPU

namespace inlay::test {

MemoryExhaustion::MemoryExhaustion(std::size_t available_bytes) {
  Kokkos::fence();
  void* available = nullptr;
  arch::check(INLAY_GPU(Malloc)(&available, available_bytes), "reserving memory");
  for (std::size_t bytes = std::size_t{1} << 36; bytes >= 1 << 16; bytes /= 2) {
    for (void* block = nullptr; INLAY_GPU(Malloc)(&block, bytes) == INLAY_GPU(Success);) {
      device_blocks_.push_back(block);
    }
  }
  static_cast<void>(INLAY_GPU(GetLastError)());
  arch::check(INLAY_GPU(Free)(available), "freeing memory");
}

MemoryExhaustion::~MemoryExhaustion() {
  for (void* block : device_blocks_) static_cast<void>(INLAY_GPU(Free)(block));
}

}  // namespace inlay::test

#else

namespace {
constexpr std::size_t unlimited_bytes = std::numeric_limits<std::size_t>::max();
std::atomic<std::size_t> max_allocation_bytes{unlimited_bytes};
}  // namespace

// Host workspace comes from this form of new, which little else uses.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept try {
  return bytes > max_allocation_bytes ? nullptr : ::operator new(bytes);
} catch (const std::bad_alloc&) {
  return nullptr;
}

namespace inlay::test {

MemoryExhaustion::MemoryExhaustion(std::size_t available_bytes) {
  max_allocation_bytes = available_bytes;
}

MemoryExhaustion::~MemoryExhaustion() { max_allocation_bytes = unlimited_bytes; }

}  // namespace inlay::test

#endif
