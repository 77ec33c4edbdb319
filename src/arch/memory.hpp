#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "arch/stream.hpp"

namespace inlay::arch {

enum class MemoryKind : std::uint8_t {
  host,
  pinned,  ///< Coherent host memory that every GPU can access; plain host memory without a GPU
  device,
  stream_ordered  ///< Device memory whose allocation and release do not wait for the device
};

/// Memory that Kokkos Tools see. It comes from the runtime directly, because Kokkos's memory spaces
/// fence, which is illegal during stream capture and never returns inside a host parallel region.
class Allocation {
 public:
  /// Null if there is not enough memory; any other failure throws. The first `zeroed_bytes` are
  /// zero for work that is queued on `stream` from now on, whose device must be current.
  static std::unique_ptr<Allocation> try_create(const char* label, MemoryKind kind,
                                                const StreamIdentity& stream, std::size_t bytes,
                                                std::size_t zeroed_bytes);

  /// No queued work may use the memory any more, unless `free_after` was called.
  ~Allocation();
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  char* data() const { return static_cast<char*>(data_); }

  /// Makes the destructor free the memory after the work that is queued on `stream`.
  void free_after(const StreamIdentity& stream) { last_stream_ = stream; }

 private:
  Allocation(const char* label, MemoryKind kind, int device, void* data, std::size_t bytes);

  const char* label_;
  MemoryKind kind_;
  [[maybe_unused]] int device_;
  void* data_;
  std::size_t bytes_;
  StreamIdentity last_stream_;
};

}  // namespace inlay::arch
