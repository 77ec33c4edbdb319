#pragma once

// The frames of nested or recursive routines take most of a call's 16 KiB of stack, so the small
// scratch of a host kernel below them is a buffer that the calling thread keeps on the heap.

namespace inlay::host {

/// Marks the calling thread's stack as deep until the end of the scope.
class DeepStackScope {
 public:
  DeepStackScope();
  ~DeepStackScope();
  DeepStackScope(const DeepStackScope&) = delete;
  DeepStackScope& operator=(const DeepStackScope&) = delete;

 private:
  bool was_deep_;
};

/// The thread's buffer of `max_stack_scratch_bytes`, aligned to a cache line. Null outside a
/// DeepStackScope, or if it is in use or cannot be allocated.
char* acquire_thread_scratch();
void release_thread_scratch();

}  // namespace inlay::host
