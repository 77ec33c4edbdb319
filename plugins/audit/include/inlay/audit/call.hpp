#pragma once

// A call of a Kokkos Kernels function, free of View types.

#include <cstddef>
#include <functional>
#include <span>
#include <typeinfo>

#include "inlay/audit.hpp"
#include "inlay/device.hpp"
#include "inlay/matrix.hpp"

namespace inlay::audit {

struct ViewArgument {
  const void* data;
  std::size_t span_bytes;
  int rank;
  const std::type_info* element_type;
  const std::type_info* layout;
  bool has_served_elements;
  bool has_integer_elements;
  bool has_served_layout;
};

struct InterceptedCall {
  const char* routine;
  const char* space_name;
  bool is_replaced_space;
  Space space;  ///< A host space with a null instance, unless `is_replaced_space`
  std::span<const ViewArgument> views;
  std::function<void()> run_kokkos_kernels;
};

/// Where the two implementations store the function's return value. Both are null if it has none.
struct ReturnValues {
  Type type = Type::f64;
  const void* inlay = nullptr;
  const void* kokkos_kernels = nullptr;
};

/// The mode for a call from this thread: a call that Kokkos Kernels makes stays with it.
Mode get_thread_mode();

/// Marks this thread as running Kokkos Kernels' implementation of `routine`.
class KokkosKernelsScope {
 public:
  explicit KokkosKernelsScope(const char* routine);
  ~KokkosKernelsScope();
  KokkosKernelsScope(const KokkosKernelsScope&) = delete;
  KokkosKernelsScope& operator=(const KokkosKernelsScope&) = delete;
};

/// Runs both implementations on the same inputs, and leaves Inlay's results.
void run_both(const InterceptedCall& call, const std::function<void()>& run_inlay,
              const ReturnValues& returned);

/// Runs Kokkos Kernels, and counts the call. `has_routine` is whether Inlay serves the routine for
/// other arguments.
void run_unserved(const InterceptedCall& call, bool has_routine);

}  // namespace inlay::audit
