#pragma once

#include <cstddef>

#include "inlay/matrix.hpp"

namespace inlay::audit {

/// How far Inlay's results are from Kokkos Kernels'.
struct Difference {
  double absolute = 0;  ///< The largest modulus; infinite if only one side is NaN or infinite
  double relative = 0;  ///< `absolute` of one output over the largest modulus in that output
  long integer_mismatch_count = 0;  ///< Pivots, indices and info values

  void merge(const Difference& other);
};

/// Accumulates the Difference of one output. It raises no floating-point exception.
class OutputComparison {
 public:
  explicit OutputComparison(Type type) : type_(type) {}

  /// Compares `bytes` of contiguous elements in host memory.
  void add_elements(const void* actual, const void* expected, std::size_t bytes);
  const Difference& get_difference() const { return difference_; }

 private:
  Type type_;
  double max_modulus_ = 0;
  Difference difference_;
};

}  // namespace inlay::audit
