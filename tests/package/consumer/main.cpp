// Succeeds if every call is dispatched to Inlay and returns the expected result.

// In quotes, as Tpetra includes them.
#include "KokkosBlas1_dot.hpp"
#include "KokkosBlas1_fill.hpp"
#include "KokkosBlas1_iamax.hpp"
#include "KokkosBlas1_nrm1.hpp"
#include "KokkosBlas1_nrm2.hpp"
#include "KokkosBlas1_nrm2_squared.hpp"
#include "KokkosBlas1_nrm2w.hpp"
#include "KokkosBlas1_nrm2w_squared.hpp"
#include "KokkosBlas1_nrminf.hpp"
#include "KokkosBlas1_sum.hpp"
#include "KokkosBlas2_gemv.hpp"
#include "KokkosBlas3_gemm.hpp"

#include <inlay/settings.hpp>

#include <cstdio>
#include <functional>
#include <stdexcept>

namespace {

struct Call {
  const char* name;
  double expected;
  std::function<double()> result;
};

/// With every component excluded, a call that reaches Inlay throws.
bool reaches_inlay(const Call& call) {
  inlay::Settings all_excluded;
  all_excluded.exclude = {"gemm", "reduce"};
  inlay::configure(all_excluded);
  try {
    call.result();
  } catch (const std::runtime_error&) {
    return true;
  }
  return false;
}

bool check_call(const Call& call) {
  inlay::configure({});
  const bool is_correct = call.result() == call.expected;
  const bool is_dispatched = reaches_inlay(call);
  std::printf("%s %s Inlay, and is %s\n", call.name, is_dispatched ? "reaches" : "does not reach",
              is_correct ? "correct" : "incorrect");
  return is_dispatched && is_correct;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace>;
  const Matrix a("A", 16, 16), c("C", 16, 16);
  const auto x = Kokkos::subview(a, Kokkos::ALL, 0), w = Kokkos::subview(a, Kokkos::ALL, 1);
  const auto y = Kokkos::subview(c, Kokkos::ALL, 0);
  Kokkos::deep_copy(a, 2.0);
  KokkosBlas::fill(x, 4.0);  // routines that Inlay lacks must still link

  const Call calls[] = {
      {"gemm", 68, [&] { return KokkosBlas::gemm("N", "N", 1.0, a, a, 0.0, c), c(15, 15); }},
      {"gemv", 128, [&] { return KokkosBlas::gemv("T", 1.0, a, x, 0.0, y), y(15); }},
      {"dot", 128, [&] { return KokkosBlas::dot(x, w); }},
      {"sum", 64, [&] { return KokkosBlas::sum(x); }},
      {"nrm1", 64, [&] { return KokkosBlas::nrm1(x); }},
      {"nrm2", 16, [&] { return KokkosBlas::nrm2(x); }},
      {"nrm2_squared", 256, [&] { return KokkosBlas::nrm2_squared(x); }},
      {"nrm2w", 8, [&] { return KokkosBlas::nrm2w(x, w); }},
      {"nrm2w_squared", 64, [&] { return KokkosBlas::nrm2w_squared(x, w); }},
      {"nrminf", 4, [&] { return KokkosBlas::nrminf(x); }},
      {"iamax", 1, [&] { return KokkosBlas::iamax(x); }}};
  int failures = 0;
  for (const Call& call : calls) failures += check_call(call) ? 0 : 1;
  return failures;
}
