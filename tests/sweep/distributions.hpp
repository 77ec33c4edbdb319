#pragma once

#include <functional>
#include <iosfwd>
#include <span>

#include "runtime/testing/test_case.hpp"

namespace inlay::test {

/// Stores the case's values in the Parts of those of the host's `operands` that are read.
void fill_operands(std::span<const Operand> operands, const CaseParameters& parameters,
                   const std::function<bool(std::size_t)>& is_divisor);

std::ostream& operator<<(std::ostream& stream, Distribution distribution);

}  // namespace inlay::test
