#include "case_list.hpp"

namespace perf {
namespace {

void add_qr_cases(CaseList& list, Index scale) {
  for (const char* routine : {"geqrf", "gegqr"}) {
    for (const Index length : get_lengths(scale)) {
      for (const int width : {4, 8, 16, 32, 48}) {
        list.add_in_both_layouts("tall-qr", routine, " f64 ", length, 'x', width);
      }
    }
    list.add_in_both_layouts("qr", routine, " f64 ", 100000 / scale + 1, "x256");
    for (const int order : {64, 256, 1024, scale == 1 ? 4096 : 2048}) {
      list.add_in_both_layouts("qr", routine, " f64 ", order, 'x', order);
    }
  }
  for (const char* type : {"f32", "c32", "c64"}) {
    list.add("tall-qr", "geqrf ", type, " L ", 1000000 / scale + 1, "x32");
  }
  list.add("qr", "gemqr f64 C L ", 1000000 / scale + 1, "x8x32");
  list.add("qr", "gemqr f64 N L 1024x1024x1024");
}

const CaseRegistration qr_cases(&add_qr_cases);

}  // namespace
}  // namespace perf
