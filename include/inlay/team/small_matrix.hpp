#pragma once

#include "inlay/detail/macros.hpp"

namespace inlay {

/// A row-major matrix of fixed size, for registers or as the element of a SharedArray.
/// Like a built-in array it starts uninitialised, and `{}` makes it zero.
template <class T, int Rows, int Cols>
struct SmallMatrix {
  static_assert(Rows > 0 && Cols > 0, "inlay::SmallMatrix: every extent must be positive");
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;

  T elements[Rows][Cols];

  INLAY_FUNCTION constexpr T& operator()(int i, int j) { return elements[i][j]; }
  INLAY_FUNCTION constexpr const T& operator()(int i, int j) const { return elements[i][j]; }
};

}  // namespace inlay
