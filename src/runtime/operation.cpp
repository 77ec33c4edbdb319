#include "inlay/operation.hpp"

#include <cstdint>

namespace inlay {

double get_byte_count(std::span<const Operand> operands) {
  double total = 0;
  for (const Operand& operand : operands) {
    if (operand.matrix->empty()) continue;
    total += static_cast<double>(operand.matrix->get_packed_bytes()) *
             (operand.access == Access::read_write ? 2 : 1) *
             (operand.part == Part::full ? 1 : 0.5);
  }
  return total;
}

Index get_alignment(std::span<const Operand> operands) {
  std::uintptr_t bits = 256;
  for (const Operand& operand : operands) {
    const Matrix& x = *operand.matrix;
    if (x.empty()) continue;
    const Matrix columns = x.row_major() ? x.transposed() : x;
    const std::size_t element_bytes = size_of(x.type);
    bits |= reinterpret_cast<std::uintptr_t>(x.data);
    if (columns.rows > 1 && columns.row_stride != 1) bits |= columns.row_stride * element_bytes;
    if (columns.cols > 1) bits |= columns.col_stride * element_bytes;
    bits |= x.batch_stride * element_bytes;
  }
  return static_cast<Index>(bits & (~bits + 1));
}

}  // namespace inlay
