#include "runtime/testing/snapshot.hpp"

#include <algorithm>
#include <utility>

namespace inlay::test {
namespace {

void load_host_row(const Matrix& row, Value* values) {
  const auto load = get_element_traits(row.type).load;
  for_each_element(row, [&](Index, Index j, Index, const std::byte* address) {
    values[j] = row.conjugate ? std::conj(load(address)) : load(address);
  });
}

}  // namespace

Snapshot::Snapshot(std::span<const Operand> operands, Index item, RowLoader loader)
    : loader_(loader ? std::move(loader) : load_host_row) {
  for (const Operand& operand : operands) {
    matrices_.push_back(operand.matrix->items(item, 1));
    parts_.push_back(operand.part);
  }
}

std::vector<Value> Snapshot::load_row(const Matrix& x, Part part, Index i) const {
  std::vector<Value> values(x.cols);
  const Index diagonal = contains(part, i, i) ? 1 : 0;
  const Index first = contains(part, 1, 0) ? 0 : i + 1 - diagonal;
  const Index end = contains(part, 0, 1) ? x.cols : std::min(i + diagonal, x.cols);
  if (first < end && !x.empty()) loader_(x.block(i, first, 1, end - first), &values[first]);
  return values;
}

std::vector<Value> Snapshot::get_row(std::size_t operand, Index i) const {
  return load_row(matrices_[operand], parts_[operand], i);
}

std::vector<Value> Snapshot::get_column(std::size_t operand, Index j) const {
  return load_row(matrices_[operand].transposed(), transpose(parts_[operand]), j);
}

Value Snapshot::get_element(std::size_t operand, Index i, Index j) const {
  Value value;
  if (contains(parts_[operand], i, j)) loader_(matrices_[operand].block(i, j, 1, 1), &value);
  return value;
}

}  // namespace inlay::test
