// A program that links the library in rank_one.cpp, and never names it.

#include <KokkosBlas3_gemm.hpp>
#include <inlay/inlay.hpp>

#include <iostream>
#include <string>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::View<double**> x("x", 100, 1);
  const Kokkos::View<double**> c("C", 100, 100);
  Kokkos::deep_copy(x, 3.0);
  KokkosBlas::gemm("N", "T", 1.0, x, x, 0.0, c);

  // [explain]
  const std::string choice = inlay::explain(Kokkos::DefaultExecutionSpace(),
                                            inlay::gemm_problem("N", "T", 1.0, x, x, 0.0, c));
  // [explain]
  std::cout << choice;

  double corner = 0;
  Kokkos::deep_copy(corner, Kokkos::subview(c, 99, 99));
  return corner == 9 && choice.find("gemm.f64.rank_one runs") != std::string::npos ? 0 : 1;
}
