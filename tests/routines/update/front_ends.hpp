#pragma once

// What the tests of this directory share. They check the front ends; the sweeps cover the kernels.

#include <limits>
#include <vector>

#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/tools.hpp"

namespace inlay::test {

using DefaultSpace = Kokkos::DefaultExecutionSpace;
using RowMajorMatrix = Dense<double, Kokkos::LayoutRight>;
using ComplexMatrix = Dense<Kokkos::complex<double>>;
inline constexpr double quiet_nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline Value get_distinct_value(Index i, Index j) { return static_cast<double>(i + 1000 * j); }

inline Kokkos::View<double*> make_factors(std::vector<double> values) {
  const Kokkos::View<double*> factors("factors", values.size());
  Kokkos::deep_copy(factors,
                    Kokkos::View<double*, Kokkos::HostSpace>(values.data(), values.size()));
  return factors;
}

template <class View>
auto get_column(const View& view, int j = 0) {
  return Kokkos::subview(view, Kokkos::ALL, j);
}

inline testing::AssertionResult runs_in_inlay(const std::function<void()>& call,
                                              const char* family = "update.") {
  const Events events = events_of(call);
  return mentions(events.regions.empty() ? "" : events.regions.back(), {family});
}

}  // namespace inlay::test
