// n x b x k: a block of b columns against a basis of k, as in GMRES and block GMRES.

#include "case_list.hpp"

namespace perf {
namespace {

const CaseRegistration orthogonalize_cases([](CaseList& list, Index scale) {
  const char* const group = "orthogonalize";
  for (const Index n : get_lengths(scale)) {
    for (const char* shape : {"x1x10", "x1x50", "x4x32", "x8x64"}) {
      list.add_in_both_layouts(group, "orthogonalize ", n, shape);
    }
  }
  const Index n = get_lengths(scale)[1];
  for (const char* shape : {"x8x120", "x16x64", "x32x96", "x8x400"}) {
    list.add(group, "orthogonalize ", n, shape);
  }
  for (const Type type : {Type::f32, Type::c32, Type::c64}) {
    for (const char* shape : {"x1x50", "x8x64"})
      list.add(group, "orthogonalize ", type, ' ', n, shape);
  }
});

}  // namespace
}  // namespace perf
