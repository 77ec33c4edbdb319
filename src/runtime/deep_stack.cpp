#include "runtime/deep_stack.hpp"

#include <cstdlib>
#include <utility>

#include "runtime/host_threads.hpp"

namespace inlay::host {
namespace {

/// It has no destructor, so that a call from the destructor of another object may read it.
struct ThreadScratch {
  char* buffer;
  bool is_stack_deep, is_unavailable;
};

thread_local ThreadScratch thread_scratch;

struct ThreadScratchOwner {
  ~ThreadScratchOwner() {
    std::free(std::exchange(thread_scratch.buffer, nullptr));
    thread_scratch.is_unavailable = true;
  }
};

}  // namespace

DeepStackScope::DeepStackScope() : was_deep_(std::exchange(thread_scratch.is_stack_deep, true)) {}
DeepStackScope::~DeepStackScope() { thread_scratch.is_stack_deep = was_deep_; }

char* acquire_thread_scratch() {
  if (!thread_scratch.is_stack_deep || thread_scratch.is_unavailable) return nullptr;
  if (thread_scratch.buffer == nullptr) {
    thread_scratch.buffer = static_cast<char*>(std::aligned_alloc(64, max_stack_scratch_bytes));
    if (thread_scratch.buffer == nullptr) return nullptr;
    thread_local const ThreadScratchOwner owner;
  }
  thread_scratch.is_unavailable = true;
  return thread_scratch.buffer;
}

void release_thread_scratch() { thread_scratch.is_unavailable = false; }

}  // namespace inlay::host
