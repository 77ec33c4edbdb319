// Solves one positive definite system by LU and by Cholesky, and checks both solutions.

#include <Kokkos_Core.hpp>
#include <inlay/factorizations.hpp>
#include <iostream>

namespace {

using Matrix = Kokkos::View<double**, Kokkos::LayoutRight>;
using Vector = Kokkos::View<double*>;

/// A = n I + the matrix of ones, and b such that the solution is all ones.
void fill_system(const Matrix& a, const Vector& b) {
  const int n = a.extent_int(0);
  Kokkos::parallel_for(
      n, KOKKOS_LAMBDA(int i) {
        for (int j = 0; j < n; ++j) a(i, j) = i == j ? n + 1 : 1;
        b(i) = 2 * n;
      });
}

bool is_solution(const Vector& x) {
  int wrong_count = 0;
  Kokkos::parallel_reduce(
      x.extent(0),
      KOKKOS_LAMBDA(int i, int& count) { count += x(i) > 1 - 1e-12 && x(i) < 1 + 1e-12 ? 0 : 1; },
      wrong_count);
  return wrong_count == 0;
}

bool solve_twice(int n) {
  const Kokkos::DefaultExecutionSpace space;
  const Matrix A("A", n, n), S("S", n, n);
  const Vector b("b", n), c("c", n);
  fill_system(A, b);
  fill_system(S, c);

  const Kokkos::View<int*> pivots("pivots", n);
  const int zero_pivot = inlay::gesv(space, A, b, pivots);  // waits

  const Kokkos::View<int> info("info");
  inlay::potrf(space, "L", S, info);  // only queues work
  inlay::potrs(space, "L", S, c);

  return zero_pivot == 0 && is_solution(b) && is_solution(c);
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const bool is_correct = solve_twice(300);
  std::cout << (is_correct ? "Both solutions are correct\n" : "A solution is wrong\n");
  return is_correct ? 0 : 1;
}
