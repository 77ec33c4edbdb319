#pragma once

#include <cstddef>
#include <optional>

#include "inlay/device.hpp"

namespace inlay {

/// Temporary memory in an instance's memory space, for the work that is queued on that instance
/// during this object's lifetime. Another stream gets it only after that work has ended. During
/// stream capture it stays with the graph, for as long as the graph can be launched.
class Workspace {
 public:
  static constexpr int counter_count = 16384;

  /// Pinned memory is for results that a device writes and the host reads. The caller must wait for
  /// the device before it destroys the Workspace.
  enum class Memory : bool { device, pinned };

  /// Throws WorkspaceUnavailable if the allocation fails, even after idle workspace is freed.
  Workspace(const Space& space, std::size_t bytes, Memory memory = Memory::device);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  /// Uninitialised, and aligned to 1024 bytes.
  template <class T>
  T* data() const {
    return static_cast<T*>(data_);
  }

  /// `counter_count` counters, all zero. The caller's kernels must leave them so.
  unsigned* counters() const { return counters_; }

  struct Buffer;

 private:
  Buffer* buffer_;
  unsigned* counters_;
  void* data_;
};

/// For a kernel that has a slower variant without workspace. False if `bytes` is 0, or if the
/// allocation fails, which is reported once on standard error.
bool try_emplace(std::optional<Workspace>& workspace, const Space& space, std::size_t bytes);

/// Frees the workspace that Inlay keeps between calls, and returns its size in bytes. Waits for the
/// queued work that uses it. Workspace that a running call or a live graph holds stays.
std::size_t release_workspace();

}  // namespace inlay
