#pragma once

// Access to elements in host memory, whatever their type.

#include <complex>
#include <cstddef>
#include <functional>

#include "inlay/matrix.hpp"

namespace inlay::test {

/// Holds an element of any type exactly.
using Value = std::complex<double>;

/// The element of a matrix at (i, j).
using Entries = std::function<Value(Index, Index)>;

struct Position {
  Index i = 0, j = 0;
};

constexpr bool is_integer(Type type) { return type == Type::i32 || type == Type::i64; }

struct ElementTraits {
  double epsilon;
  double accumulator_epsilon;  ///< Of the least precise type in which sums may be kept
  double denorm_min;
  int max_exponent;
  Value (*load)(const std::byte*);
  void (*store)(std::byte*, Value);

  /// Stores a signaling NaN: it propagates to any result, and arithmetic changes its bits.
  void (*poison)(std::byte*);

  /// a b + c in the accumulator's precision, for reals.
  double (*fma)(double a, double b, double c);

  Value round(Value value) const;
};

const ElementTraits& get_element_traits(Type type);

/// The number of elements from the first of `x` to its last.
Index get_span(const Matrix& x);

/// Calls `function(i, j, item, address)` for each element of `x`.
template <class Function>
void for_each_element(const Matrix& x, const Function& function) {
  const auto size = static_cast<Index>(size_of(x.type));
  for (Index item = 0; item < x.batch; ++item) {
    for (Index j = 0; j < x.cols; ++j) {
      for (Index i = 0; i < x.rows; ++i) {
        const Index offset = i * x.row_stride + j * x.col_stride + item * x.batch_stride;
        function(i, j, item, static_cast<std::byte*>(x.data) + offset * size);
      }
    }
  }
}

/// Stores `entries` in `part` of each item of `x`.
void store_entries(const Matrix& x, const Entries& entries, Part part = Part::full);

/// One item of `x`, conjugated if `x` is, and zero outside `part`. The result refers to the memory
/// of `x`.
Entries get_entries(const Matrix& x, Index item = 0, Part part = Part::full);

}  // namespace inlay::test
