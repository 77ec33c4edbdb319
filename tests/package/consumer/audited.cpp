// Prints which implementation ran.

#include <KokkosBlas1_fill.hpp>
#include <KokkosBlas1_sum.hpp>
#include <inlay/settings.hpp>

#include <cstdio>
#include <stdexcept>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::View<double*, Kokkos::LayoutLeft, Kokkos::HostSpace> x("x", 16);
  KokkosBlas::fill(x, 2.0);
  if (KokkosBlas::sum(x) != 32) return 1;

  inlay::Settings all_excluded;
  all_excluded.exclude = {"reduce"};
  inlay::configure(all_excluded);
  try {
    KokkosBlas::sum(x);
    std::puts("ran in Kokkos Kernels");
  } catch (const std::runtime_error&) {
    std::puts("ran in Inlay");
  }
}
