#pragma once

#include <memory>
#include <optional>

#include "arch/memory.hpp"
#include "difference.hpp"
#include "inlay/operation.hpp"

namespace inlay::audit {

/// Two packed copies of an output, in the same kind of memory: its initial value, and the result of
/// Kokkos Kernels. All copying is ordered on the call's instance.
class OutputSnapshot {
 public:
  /// Saves the initial value. Nothing if there is not enough memory.
  static std::optional<OutputSnapshot> try_create(const Space& space, const Operand& output);

  void restore_initial() const;
  void save_expected() const;

  /// Compares the output with what `save_expected` saved, and discards the initial value.
  Difference compare_with_expected() const;

 private:
  OutputSnapshot(const Space& space, const Operand& output)
      : space_(space), output_(*output.matrix), part_(output.part) {}

  Matrix get_packed(const arch::Allocation& buffer) const;

  Space space_;
  Matrix output_;
  Part part_;
  std::shared_ptr<const void> host_instance_;  ///< Behind `space_`, for a GPU call's host result
  std::unique_ptr<arch::Allocation> initial_, expected_;
};

}  // namespace inlay::audit
