#include "case_list.hpp"

namespace perf {
namespace {

void add_triangular_cases(CaseList& list, Index scale) {
  const Index max_order = scale == 1 ? 8192 : 2048;
  for (const char* routine : {"trsm ", "trmm "}) {
    for (const Index length : get_lengths(scale)) {
      for (const int width : {4, 8, 16, 32, 48}) {
        list.add_in_both_layouts("triangular", routine, length, 'x', width, " right upper");
      }
    }
    for (const Index order : {64, 128, 255, 256, 512, 1001, 1024, 2048, 4095, 4096, 8192}) {
      if (order <= max_order) list.add_in_both_layouts("triangular", routine, order, 'x', order);
    }
    for (const int count : {1, 8, 64})
      list.add_in_both_layouts("triangular", routine, "4096x", count);
  }
}

const CaseRegistration triangular_cases(&add_triangular_cases);

}  // namespace
}  // namespace perf
