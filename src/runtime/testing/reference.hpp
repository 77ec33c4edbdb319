#pragma once

// What an operation's reference is made of. A reference computes one element of an output.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "inlay/operation.hpp"
#include "runtime/testing/element.hpp"

namespace inlay::test {

/// The reference BLAS's threshold on the test ratio.
inline constexpr double error_threshold = 16;

/// An element of the output, in extended precision.
struct Expected {
  long double real = 0, imag = 0;
  long double scale = 0;  ///< The same expression of the magnitudes. Errors count in eps * scale.

  Value get_value() const { return {static_cast<double>(real), static_cast<double>(imag)}; }
};

/// The reference BLAS's measure of a complex number.
inline double get_magnitude(Value x) { return std::abs(x.real()) + std::abs(x.imag()); }

inline Expected to_expected(Value x) { return {x.real(), x.imag(), get_magnitude(x)}; }

inline Expected operator+(const Expected& x, const Expected& y) {
  return {x.real + y.real, x.imag + y.imag, x.scale + y.scale};
}

inline Expected operator*(Value factor, const Expected& x) {
  return {factor.real() * x.real - factor.imag() * x.imag,
          factor.real() * x.imag + factor.imag() * x.real, get_magnitude(factor) * x.scale};
}

inline Expected operator*(Scalar factor, const Expected& x) {
  return Value(factor.real, factor.imag) * x;
}

/// The elements of an operand that one element of the output depends on: a row, a column, one
/// element or all of them by columns, as its Indexing says. They are conjugated if the operand is,
/// and zero outside its Part. An operand that is empty, or only written, has none.
struct OperandSlice {
  /// Loads `count` elements from `first` on. They are valid until the next call.
  using Loader = std::function<const Value*(Index first, Index count)>;

  Index size = 0;
  const Value* values = nullptr;
  Loader loader{};      ///< In place of `values`, for a slice that is too long to keep
  Position position{};  ///< Of the element of the output

  const Value* get_chunk(Index first, Index count) const {
    return loader ? loader(first, count) : values + first;
  }

  /// The only element, or zero if there is none.
  Value get_scalar() const { return size == 0 ? Value() : *get_chunk(0, 1); }
};

/// In the order of `get_operands()`.
using OperandSlices = std::span<const OperandSlice>;

inline constexpr Index max_chunk_size = 1 << 18;

/// The sum of `term(x[l], y[l])`. An empty `y` stands for `x`. Summing by chunks keeps the rounding
/// error of a billion terms far below the eps of double.
template <class Term>
Expected sum_terms(const OperandSlice& x, const OperandSlice& y, const Term& term) {
  Expected total;
  for (Index first = 0; first < x.size; first += max_chunk_size) {
    const Index count = std::min(x.size - first, +max_chunk_size);
    const Value* const xs = x.get_chunk(first, count);
    const Value* const ys = y.size == 0 ? xs : y.get_chunk(first, count);
    Expected sum;
    for (Index l = 0; l < count; ++l) sum = sum + term(xs[l], ys[l]);
    total = total + sum;
  }
  return total;
}

/// The sum of x[l] y[l], for elements of `type`.
Expected sum_products(Type type, const OperandSlice& x, const OperandSlice& y);

/// The slices for the first `rows` x `cols` elements of an output.
class SliceTable {
 public:
  /// `entries` has the values of each operand, and must outlive the table.
  SliceTable(std::span<const Operand> operands, std::span<const Entries> entries, Index rows,
             Index cols);

  /// Valid until the next call.
  OperandSlices get_slices(Index i, Index j);

 private:
  std::span<const Operand> operands_;
  std::span<const Entries> entries_;
  std::vector<std::vector<Value>> values_;
  std::vector<OperandSlice> slices_;
};

/// The part of `operand` in the slice for (i, j), as a matrix whose rows are concatenated.
Matrix get_slice_matrix(const Operand& operand, Index i, Index j);

/// Where element `l` of the slice for `output` is in `operand`.
Position locate_in_slice(const Operand& operand, Position output, Index l);

/// Every position in the Part of `operand`, by columns.
std::vector<Position> get_positions(const Operand& operand);

/// The entries of one item of each operand, in host memory.
std::vector<Entries> get_entries(std::span<const Operand> operands, Index item);

/// The reference BLAS's test ratio: the error of `actual` in units of eps * scale. A 16-bit result
/// has the eps of float, and may be off by one ulp besides.
double get_test_ratio(Type result_type, const Expected& expected, Value actual);

struct ElementError {
  double ratio = 0;
  Index i = 0, j = 0;
  Value actual{}, expected{};
  const char* name = nullptr;  ///< What (i, j) is an element of, if not the main output

  /// Takes `other` if its ratio is larger. NaN is the largest.
  void keep_max(const ElementError& other) {
    if (!std::isnan(ratio) && !(other.ratio <= ratio)) *this = other;
  }

  /// Nothing if `ratio` is within `bound`.
  std::optional<std::string> describe_if_above(double bound, const char* output_name) const;
};

}  // namespace inlay::test
