#pragma once

#include <functional>
#include <span>
#include <vector>

#include "inlay/operation.hpp"
#include "runtime/testing/element.hpp"

namespace inlay::test {

/// The values of an operation's operands, before or after a call. They are conjugated if the
/// operand is, and zero outside its Part. An operand is named by its index in `get_operands()`.
class Snapshot {
 public:
  /// Loads the elements of a matrix of one row into `values`.
  using RowLoader = std::function<void(const Matrix& row, Value* values)>;

  /// Refers to the memory of one item of the operands, which is the host's if there is no `loader`.
  explicit Snapshot(std::span<const Operand> operands, Index item = 0, RowLoader loader = {});

  std::vector<Value> get_row(std::size_t operand, Index i) const;
  std::vector<Value> get_column(std::size_t operand, Index j) const;
  Value get_element(std::size_t operand, Index i, Index j) const;

 private:
  std::vector<Value> load_row(const Matrix& x, Part part, Index i) const;

  std::vector<Matrix> matrices_;
  std::vector<Part> parts_;
  RowLoader loader_;
};

}  // namespace inlay::test
