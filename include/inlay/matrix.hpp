#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>

#include "inlay/detail/integer.hpp"

namespace inlay {

/// Element types. c32 and c64 are pairs of f32 and f64; the integers hold only indices.
enum class Type : std::uint8_t { f32, f64, c32, c64, f16, bf16, i32, i64 };

inline constexpr int type_count = 8;
inline constexpr Type blas_types[] = {Type::f32, Type::f64, Type::c32, Type::c64};
inline constexpr Type half_types[] = {Type::f16, Type::bf16};

constexpr bool is_half(Type type) { return type == Type::f16 || type == Type::bf16; }
constexpr bool is_complex(Type type) { return type == Type::c32 || type == Type::c64; }
constexpr int get_component_count(Type type) { return is_complex(type) ? 2 : 1; }

inline std::size_t size_of(Type type) {
  static constexpr std::size_t sizes[] = {4, 8, 8, 16, 2, 2, 4, 8};
  return sizes[static_cast<int>(type)];
}

std::ostream& operator<<(std::ostream& stream, Type type);

/// Holds a factor of any element type exactly.
struct Scalar {
  double real = 0;
  double imag = 0;

  bool is(double value) const { return real == value && imag == 0; }
};

/// The elements of a matrix that a routine refers to.
enum class Part : std::uint8_t { full, lower, upper, strictly_lower, strictly_upper };

INLAY_FUNCTION constexpr bool contains(Part part, Index i, Index j) {
  return part == Part::full || (i > j && (part == Part::lower || part == Part::strictly_lower)) ||
         (i < j && (part == Part::upper || part == Part::strictly_upper)) ||
         (i == j && (part == Part::lower || part == Part::upper));
}

/// The same elements, in the transposed matrix.
INLAY_FUNCTION constexpr Part transpose(Part part) {
  switch (part) {
    case Part::lower:
      return Part::upper;
    case Part::upper:
      return Part::lower;
    case Part::strictly_lower:
      return Part::strictly_upper;
    case Part::strictly_upper:
      return Part::strictly_lower;
    default:
      return part;
  }
}

std::ostream& operator<<(std::ostream& stream, Part part);

/// A matrix as a kernel sees it. A layout, or a transpose, is just a pair of strides.
template <class T>
struct Strided {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;    ///< From (i, j) to (i + 1, j)
  Index col_stride = 0;    ///< From (i, j) to (i, j + 1)
  bool conjugate = false;  ///< Whether the elements stand for their complex conjugates

  INLAY_FUNCTION T& operator()(Index i, Index j) const {
    return data[i * row_stride + j * col_stride];
  }

  INLAY_FUNCTION Strided transposed() const {
    return {data, cols, rows, col_stride, row_stride, conjugate};
  }

  /// The part of the matrix that starts at (i, j), cut to at most `height` x `width`.
  INLAY_FUNCTION Strided block(Index i, Index j, Index height, Index width) const {
    return {data + i * row_stride + j * col_stride,
            detail::min(height, rows - i),
            detail::min(width, cols - j),
            row_stride,
            col_stride,
            conjugate};
  }

  /// Whether neighbours in a row are closer in memory than neighbours in a column.
  INLAY_FUNCTION bool row_major() const {
    return cols > 1 && (rows <= 1 || col_stride < row_stride);
  }
};

/// A matrix, or a batch of them, whose element type is known at run time.
struct Matrix {
  void* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 0;
  bool conjugate = false;
  Type type = Type::f64;
  Index batch = 1;
  Index batch_stride = 0;  ///< From one item to the next; 0 if all share this matrix

  /// The first item.
  template <class T>
  Strided<T> as() const {
    return {static_cast<T*>(data), rows, cols, row_stride, col_stride, conjugate};
  }

  Matrix transposed() const {
    return {data, cols, rows, col_stride, row_stride, conjugate, type, batch, batch_stride};
  }

  /// The sub-block that starts at (i, j), cut to at most `height` x `width`, of every item.
  Matrix block(Index i, Index j, Index height, Index width) const {
    Matrix result = offset_by(i * row_stride + j * col_stride);
    result.rows = detail::max<Index>(detail::min(height, rows - i), 0);
    result.cols = detail::max<Index>(detail::min(width, cols - j), 0);
    return result;
  }

  /// At most `count` items, from `first` on.
  Matrix items(Index first, Index count) const {
    Matrix result = offset_by(first * batch_stride);
    result.batch = detail::max<Index>(detail::min(count, batch - first), 0);
    return result;
  }

  /// Without the repetitions along axes whose stride is 0.
  Matrix get_distinct_elements() const {
    Matrix result = *this;
    if (row_stride == 0) result.rows = 1;
    if (col_stride == 0) result.cols = 1;
    if (batch_stride == 0) result.batch = 1;
    return result;
  }

  std::size_t get_packed_bytes() const {
    const Matrix distinct = get_distinct_elements();
    return size_of(type) * distinct.rows * distinct.cols * distinct.batch;
  }

  /// Whether each element has the address and type of that of `other`, whose extents are the same.
  bool has_same_elements(const Matrix& other) const {
    return data == other.data && type == other.type &&
           (rows <= 1 || row_stride == other.row_stride) &&
           (cols <= 1 || col_stride == other.col_stride) &&
           (batch <= 1 || batch_stride == other.batch_stride);
  }

  bool empty() const { return rows == 0 || cols == 0 || batch == 0; }
  bool row_major() const { return as<const char>().row_major(); }

 private:
  Matrix offset_by(Index element_count) const {
    Matrix result = *this;
    if (!empty()) result.data = static_cast<char*>(data) + element_count * Index(size_of(type));
    return result;
  }
};

std::ostream& operator<<(std::ostream& stream, const Matrix& matrix);

}  // namespace inlay
