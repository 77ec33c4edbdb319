#pragma once

#include <type_traits>

#include "inlay/collective/gemm/epilogue.hpp"

namespace inlay::kernels {

/// Calls `action` with `epilogue`. If that rounds double sums to float and `has_double_output`, its
/// C really points to doubles, and `action` gets the epilogue for those.
template <class TileEpilogue, class Action>
INLAY_FUNCTION void dispatch_with_double_output(const TileEpilogue& epilogue,
                                                [[maybe_unused]] bool has_double_output,
                                                const Action& action) {
  if constexpr (std::is_same_v<TileEpilogue, Epilogue<float, double>>) {
    if (has_double_output) return action(Epilogue<double, double>(epilogue, 0));
  }
  action(epilogue);
}

}  // namespace inlay::kernels
