#include "case_list.hpp"

namespace perf {
namespace {

void add_update_cases(CaseList& list, Index scale) {
  const char* const group = "updates";
  const std::vector<Index> lengths = get_lengths(scale);
  for (const char* routine : {"axpby", "scal", "update", "mult"}) {
    for (Index length = 1000; length <= 100'000'000 / scale; length *= 10) {
      list.add(group, routine, ' ', length + 1);
    }
    const bool takes_views = routine == std::string("axpby") || routine == std::string("scal");
    for (const Index length : lengths) {
      for (const int columns : {4, 32}) {
        list.add_in_both_layouts(group, routine, ' ', length, 'x', columns);
        if (!takes_views) continue;
        list.add_in_both_layouts(group, routine, ' ', length, 'x', columns, " per_column");
      }
    }
  }
  for (const Index length : lengths) list.add_in_both_layouts(group, "ger ", length, "x8");
  list.add_in_both_layouts(group, "ger 8192x8192");
  for (const char* routine : {"syr ", "syr2 "}) {
    for (const int order : {1001, 8192}) list.add_in_both_layouts(group, routine, order);
  }

  // The other routines and types.
  const char* const other_group = "update_types";
  const Index length = 10 * lengths.back() - 9;
  for (const char* type : {" f32 ", " f64 ", " c32 ", " c64 "}) {
    list.add(other_group, "axpby", type, length, " beta=1");
    for (const char* routine : {"abs", "reciprocal", "swap", "rot"}) {
      list.add(other_group, routine, type, length);
    }
    list.add(other_group, "ger", type, "4097x4097");
    list.add(other_group, "syr", type, "4097 hermitian");
    list.add(other_group, "syr2", type, "4097 hermitian upper");
  }
}

const CaseRegistration update_cases(&add_update_cases);

}  // namespace
}  // namespace perf
