#pragma once

// Totals by routine and shape, and their printed form.

#include <algorithm>
#include <compare>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "inlay/call.hpp"
#include "inlay/error.hpp"

namespace inlay {

struct CallLabel {
  std::string routine;  ///< "gemv f64"
  std::string shape;    ///< "1000x8 L, 8 -> 1000"

  auto operator<=>(const CallLabel&) const = default;
};

CallLabel make_call_label(const AnyCall& call, std::span<const Operand> operands);

using TableRow = std::vector<std::string>;

/// One line for each row, after "inlay: ". The first `number_count` cells are right-aligned, and
/// the others left-aligned.
std::string format_table(const std::vector<TableRow>& rows, std::size_t number_count);

std::string format_fixed(double value, int precision);

/// `Total` has `seconds` and `+=`.
template <class Total>
class Summary {
 public:
  /// A Krylov solver has a shape for every size of its basis, so the cheapest share one row.
  static constexpr std::size_t max_shape_rows = 6;

  struct Row {
    std::string label;
    Total total;
    bool is_shape = false;
  };

  void add(const CallLabel& label, const Total& total) {
    routines_[label.routine][label.shape] += total;
  }

  bool empty() const { return routines_.empty(); }

  /// Each routine followed by its shapes, by descending time. The last row is the sum of all.
  std::vector<Row> make_rows() const {
    std::vector<Row> routines, rows;
    for (const auto& [routine, shapes] : routines_) {
      Row& row = routines.emplace_back(Row{routine, {}});
      for (const auto& [shape, total] : shapes) row.total += total;
    }
    sort_by_time(routines);
    Row sum{"total", {}};
    for (const Row& routine : routines) {
      sum.total += routine.total;
      rows.push_back(routine);
      for (Row& shape : make_shape_rows(routine.label)) rows.push_back(std::move(shape));
    }
    rows.push_back(sum);
    return rows;
  }

 private:
  static void sort_by_time(std::vector<Row>& rows) {
    std::ranges::sort(rows, std::greater(), [](const Row& row) { return row.total.seconds; });
  }

  std::vector<Row> make_shape_rows(const std::string& routine) const {
    std::vector<Row> rows;
    for (const auto& [shape, total] : routines_.at(routine)) {
      rows.push_back({"  " + shape, total, true});
    }
    sort_by_time(rows);
    if (rows.size() <= max_shape_rows) return rows;
    Row& others = rows[max_shape_rows - 1];
    others.label = detail::text("  ", rows.size() - max_shape_rows + 1, " other shapes");
    for (; rows.size() > max_shape_rows; rows.pop_back()) others.total += rows.back().total;
    return rows;
  }

  std::map<std::string, std::map<std::string, Total>> routines_;
};

}  // namespace inlay
