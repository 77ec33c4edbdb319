#pragma once

// Copies in workspace of the operands that components cannot take where they are.

#include <cstdint>
#include <functional>
#include <span>

#include "inlay/call.hpp"
#include "runtime/overlap.hpp"

namespace inlay {

/// A GPU loads a complex element with one instruction, which faults at an address that has only the
/// alignment of the real part, as that of a std::complex may.
inline bool is_misaligned(const Space& space, const Matrix& x) {
  return space.backend != Backend::host && is_complex(x.type) && !x.empty() &&
         reinterpret_cast<std::uintptr_t>(x.data) % size_of(x.type) != 0;
}

inline bool has_misaligned_operand(const Space& space, std::span<const Operand> operands) {
  return space.backend != Backend::host && std::ranges::any_of(operands, [&](const Operand& x) {
           return is_misaligned(space, *x.matrix);
         });
}

inline bool are_identical(const Operand& x, const Operand& y) {
  return x.indexing == Indexing::elementwise && y.indexing == Indexing::elementwise &&
         x.matrix->has_same_elements(*y.matrix);
}

/// Whether writing `output` could change elements of `other` that are still to be read.
inline bool overwrites(const Operand& output, const Operand& other) {
  return !are_identical(output, other) && may_overlap(*output.matrix, *other.matrix);
}

inline bool is_output_aliased(std::span<const Operand> operands) {
  for (auto output = operands.rbegin(); output != operands.rend() && output->is_output();
       ++output) {
    for (const Operand& input : operands) {
      if (input.is_output()) break;
      if (overwrites(*output, input)) return true;
    }
  }
  return false;
}

/// Throws if the workspace cap does not allow the copies that `stage_operands` would make.
void require_staging_fits(AnyCall& call, std::span<const Operand> operands);

/// Points the call's `operands` at copies of those that are misaligned, and of one side of each
/// overlap, and calls `run`. The copies are reserved in the call's workspace cap. A single output
/// that is too large goes in blocks, with one `run` each, if no block overwrites input of a later
/// one. Otherwise it throws.
void stage_operands(AnyCall& call, std::span<const Operand> operands,
                    const std::function<void()>& run);

}  // namespace inlay
