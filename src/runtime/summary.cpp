#include "runtime/summary.hpp"

#include <iomanip>
#include <sstream>
#include <string_view>

#include "inlay/detail/kokkos.hpp"

namespace inlay {
namespace {

void print_operand_shape(std::ostream& stream, const Operand& operand) {
  const Matrix& x = *operand.matrix;
  if (x.batch > 1) stream << x.batch << " of ";
  if (x.rows == 1 || x.cols == 1) {
    stream << x.rows * x.cols;
    return;
  }
  const bool is_row_major = x.row_major();
  const Index inner_stride = is_row_major ? x.col_stride : x.row_stride;
  stream << x.rows << 'x' << x.cols << (inner_stride != 1 ? " S" : is_row_major ? " R" : " L");
  if (operand.part != Part::full) stream << ' ' << operand.part;
}

}  // namespace

CallLabel make_call_label(const AnyCall& call, std::span<const Operand> operands) {
  std::string_view name = call.get_caller();
  name.remove_prefix(name.rfind(':') + 1);  // npos + 1 is 0
  const bool is_beside_gpu = INLAY_HAS_GPU && call.space.backend == Backend::host;

  std::ostringstream shape;
  const Operand* previous = nullptr;
  for (const Operand& operand : operands) {
    if (operand.matrix->empty()) continue;
    if (previous != nullptr)
      shape << (previous->is_output() == operand.is_output() ? ", " : " -> ");
    print_operand_shape(shape, operand);
    previous = &operand;
  }
  return {detail::text(name, ' ', call.get_type(), is_beside_gpu ? " on the host" : ""),
          shape.str()};
}

std::string format_table(const std::vector<TableRow>& rows, std::size_t number_count) {
  std::vector<std::size_t> widths;
  for (const TableRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], row[j].size());
  }
  std::string text;
  for (const TableRow& row : rows) {
    text += "inlay: ";
    for (std::size_t j = 0; j < row.size(); ++j) {
      const std::string padding(widths[j] - row[j].size(), ' ');
      text += j < number_count ? padding + row[j] : row[j] + padding;
      text += "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string format_fixed(double value, int precision) {
  return detail::text(std::fixed, std::setprecision(precision), value);
}

}  // namespace inlay
