// Lock-based atomics in a translation unit whose only kernel starts through inlay::launch.

#include <cstdlib>

#include "inlay/team.hpp"

namespace {

/// Wider than any atomic instruction.
struct Triple {
  double values[3];

  Triple() = default;
  KOKKOS_FUNCTION Triple(double x, double y, double z) : values{x, y, z} {}

  KOKKOS_FUNCTION Triple operator+(const Triple& other) const {
    return {values[0] + other.values[0], values[1] + other.values[1], values[2] + other.values[2]};
  }

  // Kokkos 3.4's atomics copy to and from a volatile object. As templates, these two leave the type
  // trivially copyable.
  template <class = void>
  KOKKOS_FUNCTION Triple(const volatile Triple& other)
      : values{other.values[0], other.values[1], other.values[2]} {}

  template <class Other>
  KOKKOS_FUNCTION void operator=(const Other& other) volatile {
    for (int i = 0; i < 3; ++i) values[i] = other.values[i];
  }
};

struct AddTriple {
  Triple* sum;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& /*team*/) const {
    Kokkos::atomic_fetch_add(sum, Triple{1, 2, 3});
  }
};

}  // namespace

int main() {
  const Kokkos::ScopeGuard kokkos;
  // An initialized View would run a Kokkos kernel, which sets the lock arrays up.
  using Memory = Kokkos::DefaultExecutionSpace::memory_space;
  const Kokkos::View<Triple, Memory> sum(Kokkos::view_alloc("sum", Kokkos::WithoutInitializing));
  Triple value{};
  const Kokkos::View<Triple, Kokkos::HostSpace> host_value(&value);
  Kokkos::deep_copy(sum, host_value);
  inlay::launch("add", Kokkos::TeamPolicy<>(100, 1), AddTriple{sum.data()});
  Kokkos::deep_copy(host_value, sum);
  return value.values[0] == 100 && value.values[2] == 300 ? EXIT_SUCCESS : EXIT_FAILURE;
}
