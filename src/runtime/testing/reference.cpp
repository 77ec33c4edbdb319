#include "runtime/testing/reference.hpp"

#include <iomanip>

#include "inlay/error.hpp"

namespace inlay::test {

Expected sum_products(Type type, const OperandSlice& x, const OperandSlice& y) {
  if (is_complex(type)) return sum_terms(x, y, [](Value a, Value b) { return a * to_expected(b); });
  return sum_terms(x, y, [](Value a, Value b) {
    const long double product = static_cast<long double>(a.real()) * b.real();
    return Expected{product, 0, std::abs(product)};
  });
}

Matrix get_slice_matrix(const Operand& operand, Index i, Index j) {
  const Matrix& x = *operand.matrix;
  if (x.empty() || operand.access == Access::write) return {};
  if (operand.indexing == Indexing::row) return x.block(i, 0, 1, x.cols);
  if (operand.indexing == Indexing::column) return x.block(0, j, x.rows, 1).transposed();
  return operand.indexing == Indexing::whole ? x.transposed() : x.block(i, j, 1, 1);
}

Position locate_in_slice(const Operand& operand, Position output, Index l) {
  if (operand.indexing == Indexing::row) return {output.i, l};
  if (operand.indexing == Indexing::column) return {l, output.j};
  if (operand.indexing == Indexing::elementwise) return output;
  return {l % operand.matrix->rows, l / operand.matrix->rows};
}

std::vector<Position> get_positions(const Operand& operand) {
  std::vector<Position> positions;
  for (Index j = 0; j < operand.matrix->cols; ++j) {
    for (Index i = 0; i < operand.matrix->rows; ++i) {
      if (contains(operand.part, i, j)) positions.push_back({i, j});
    }
  }
  return positions;
}

SliceTable::SliceTable(std::span<const Operand> operands, std::span<const Entries> entries,
                       Index rows, Index cols)
    : operands_(operands), entries_(entries), values_(operands.size()), slices_(operands.size()) {
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Indexing indexing = operands[index].indexing;
    const Matrix first = get_slice_matrix(operands[index], 0, 0);
    const Index size = slices_[index].size = first.rows * first.cols;
    const Index count = indexing == Indexing::row ? rows : indexing == Indexing::column ? cols : 1;
    values_[index].resize(count * size);
    for (Index slice = 0; indexing != Indexing::elementwise && slice < count; ++slice) {
      for (Index l = 0; l < size; ++l) {
        const auto [i, j] = locate_in_slice(operands[index], {slice, slice}, l);
        values_[index][slice * size + l] = entries[index](i, j);
      }
    }
  }
}

OperandSlices SliceTable::get_slices(Index i, Index j) {
  for (std::size_t index = 0; index < slices_.size(); ++index) {
    OperandSlice& slice = slices_[index];
    const Indexing indexing = operands_[index].indexing;
    slice.values = values_[index].data();
    slice.position = {i, j};
    if (indexing == Indexing::row || indexing == Indexing::column) {
      slice.values += (indexing == Indexing::row ? i : j) * slice.size;
    } else if (indexing == Indexing::elementwise && slice.size > 0) {
      values_[index][0] = entries_[index](i, j);
    }
  }
  return slices_;
}

std::vector<Entries> get_entries(std::span<const Operand> operands, Index item) {
  std::vector<Entries> entries;
  entries.reserve(operands.size());
  for (const Operand& operand : operands) {
    entries.push_back(get_entries(*operand.matrix, item, operand.part));
  }
  return entries;
}

double get_test_ratio(Type result_type, const Expected& expected, Value actual) {
  const ElementTraits& result = get_element_traits(result_type);
  long double error =
      std::abs(actual.real() - expected.real) + std::abs(actual.imag() - expected.imag);
  if (is_half(result_type)) {
    const long double ulp = result.epsilon * std::abs(expected.real) + result.denorm_min;
    error = error <= ulp || actual == result.round(expected.get_value()) ? 0 : error - ulp;
  }
  return error == 0 ? 0 : static_cast<double>(error / expected.scale / result.accumulator_epsilon);
}

std::optional<std::string> ElementError::describe_if_above(double bound,
                                                           const char* output_name) const {
  if (ratio <= bound) return std::nullopt;
  return detail::text(name != nullptr ? name : output_name, '(', i, ", ", j, ") is ",
                      std::setprecision(17), actual, ", not ", expected, std::setprecision(3),
                      ": off by ", ratio, " eps; the bound is ", bound);
}

}  // namespace inlay::test
