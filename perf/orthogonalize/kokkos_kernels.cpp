// The unfused peer of inlay::orthogonalize, for column-major doubles: the calls of Belos's ICGS
// manager. The block is projected twice against the basis, and then each column twice against those
// before it.

#include "kokkos_kernels.hpp"

#include "inlay/orthogonalize.hpp"
// clang-format off
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_scal.hpp>
#include <KokkosBlas3_gemm.hpp>
// clang-format on

namespace perf {
namespace {

using Block = Kokkos::View<double**, Left, Kokkos::MemoryUnmanaged>;
using ConstBlock = Kokkos::View<const double**, Left, Kokkos::MemoryUnmanaged>;

struct AddCorrection {
  Block sum, correction;

  KOKKOS_FUNCTION void operator()(int e) const {
    const int i = e % sum.extent_int(0), j = e / sum.extent_int(0);
    sum(i, j) += correction(i, j);
  }
};

/// Stores the diagonal element of R and the zeros below it.
struct FinishColumn {
  Block factor;
  int* rank;
  int column;
  double norm;

  KOKKOS_FUNCTION void operator()(int i) const {
    factor(column + i, column) = i == 0 ? norm : 0;
    if (i == 0) *rank = column + 1;
  }
};

void project_twice(const inlay::Matrix& basis, const inlay::Matrix& block,
                   const inlay::Matrix& coefficients, double* scratch) {
  if (basis.empty()) return;
  const ConstBlock q = make_matrix_view<const double, Left>(basis);
  const Block x = make_matrix_view<double, Left>(block);
  const Block c = make_matrix_view<double, Left>(coefficients);
  const Block correction(scratch, basis.cols, block.cols);
  for (const Block& products : {c, correction}) {
    KokkosBlas::gemm("T", "N", 1., q, ConstBlock(x), 0., products);
    KokkosBlas::gemm("N", "N", -1., q, ConstBlock(products), 1., x);
  }
  Kokkos::parallel_for(basis.cols * block.cols, AddCorrection{c, correction});
}

BoundCall bind_unfused(const Case& c, const inlay::OrthogonalizeProblem& problem) {
  // The library "inlay" runs the fused routine.
  if (c.type != Type::f64 || c.layouts != "LLL" || std::string_view(library_name) == "inlay")
    return {};
  const Index n = problem.x.rows, b = problem.x.cols;
  const Kokkos::View<double*> scratch("scratch", (problem.basis.cols + b) * b);
  return [=] {
    project_twice(problem.basis, problem.x, problem.coefficients, scratch.data());
    for (int j = 0; j < b; ++j) {
      const inlay::Matrix column = problem.x.block(0, j, n, 1);
      project_twice(problem.x.block(0, 0, n, j), column, problem.factor.block(0, j, j, 1),
                    scratch.data());
      const double norm = KokkosBlas::nrm2(make_vector_view<const double>(column));
      KokkosBlas::scal(make_vector_view<double>(column), 1 / norm,
                       make_vector_view<const double>(column));
      Kokkos::parallel_for(b - j, FinishColumn{make_matrix_view<double, Left>(problem.factor),
                                               static_cast<int*>(problem.rank.data), j, norm});
    }
  };
}

const BindingRegistration unfused_registration(library_name, &bind_unfused);

}  // namespace
}  // namespace perf
