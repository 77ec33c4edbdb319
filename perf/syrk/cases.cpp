#include "case_list.hpp"

namespace perf {
namespace {

/// A^T A through gemm and through syrk. On the CPU, A has a quarter of the rows and columns.
void add_gram_cases(CaseList& list, Index scale) {
  const Index divisor = scale == 1 ? 1 : 4;
  for (const auto& [rows, cols] : {std::pair<Index, Index>(4096, 4096), {20000, 1000}}) {
    const Index n = cols / divisor;
    const std::string shape = inlay::detail::text(n, 'x', n, 'x', rows / divisor);
    for (const char* type : {"f64 ", "f32 "}) {
      list.add_in_both_layouts("gram", "gemm TN same ", type, shape);
      list.add_in_both_layouts("gram", "syrk T beta=0 ", type, shape);
    }
    list.add("gram", "gemm f64 TN LLL same beta=1 ", shape);
    list.add("gram", "gemm c64 CN LLL same ", shape);
    list.add("gram", "herk c64 L C beta=0 ", shape);
  }
}

const CaseRegistration gram_cases(&add_gram_cases);

}  // namespace
}  // namespace perf
