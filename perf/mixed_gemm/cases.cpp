#include "case_list.hpp"

namespace perf {
namespace {

/// The type is that of C: f64 has float inputs, and c64 a real A.
void add_mixed_cases(CaseList& list, Index scale) {
  const Index length = 1'000'000 / scale + 1, order = scale == 1 ? 4096 : 1024;
  for (const char* routine : {"mixed_gemm beta=0 f64 ", "mixed_gemm beta=0 c64 "}) {
    for (const Index n : {1, 8}) {
      list.add_in_both_layouts("mixed", routine, "N ", length, 'x', n, 'x', 32);
      list.add_in_both_layouts("mixed", routine, "T ", 32, 'x', n, 'x', length);
    }
    list.add_in_both_layouts("mixed", routine, order, "x1x", order);
    list.add("mixed", routine, order, 'x', order, 'x', order);
  }
}

const CaseRegistration mixed_cases(&add_mixed_cases);

}  // namespace
}  // namespace perf
