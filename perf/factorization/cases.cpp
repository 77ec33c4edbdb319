#include "case_list.hpp"

namespace perf {
namespace {

void add_factorization_cases(CaseList& list, Index scale) {
  const auto add = [&](const char* group, const char* type, Index order) {
    list.add(group, "potrf ", type, " L ", order, 'x', order);
    list.add(group, "getrf ", type, " L ", order, 'x', order);
    list.add(group, "gesv ", type, " L ", order, "x1");
  };
  for (Index order = 16; order <= (scale == 1 ? 16384 : 4096); order *= 2) {
    add(order <= 4096 ? "factorizations" : "large factorizations", "f64", order);
  }
  for (const Index order : {100, 1001}) {
    for (const char* type : {"f32", "c32", "c64"}) add("other factorizations", type, order);
    list.add("other factorizations", "potrf f64 L ", order, 'x', order, " upper");
    list.add("other factorizations", "getrf f64 R ", order, 'x', order);
    list.add("other factorizations", "potrs f64 L ", order, "x8");
    list.add("other factorizations", "getrs f64 L ", order, "x8");
  }
}

const CaseRegistration factorization_cases(&add_factorization_cases);

}  // namespace
}  // namespace perf
