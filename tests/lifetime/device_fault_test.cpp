// A device fault ends a wait on the host. The device is unusable afterwards, so the process exits
// without finalizing.

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "inlay/signals.hpp"

namespace {

struct IllegalStore {
  double* destination = nullptr;

  KOKKOS_FUNCTION void operator()(int /*index*/) const {
    volatile int counter = 0;  // outlasts the queueing of the product
    while (counter < 2000000) counter = counter + 1;
    *destination = 1;
  }
};

}  // namespace

int main() {
  Kokkos::initialize();
  const Kokkos::DefaultExecutionSpace space;
  const Kokkos::View<double**> a("A", 300, 300), c("C", 300, 300);
  inlay::Signals signals(space,
                         inlay::plan_signals(space, inlay::gemm_problem("N", "N", 1, a, a, 0, c)));
  inlay::gemm(space, "N", "N", 1, a, a, 0, c, signals);
  Kokkos::parallel_for(1, IllegalStore());
  const inlay::SignalView round = inlay::gemm(space, "N", "N", 1, a, a, 0, c, signals);
  try {
    inlay::wait(Kokkos::DefaultHostExecutionSpace(), round, 0);
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    std::_Exit(EXIT_SUCCESS);
  }
  std::_Exit(EXIT_FAILURE);
}
