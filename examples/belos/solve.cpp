// Block GMRES from Belos on a convection-diffusion problem in Tpetra.
// Usage: example_belos_plain [points along a side of the cube] [block size] [orthogonalization]

#include <BelosBlockGmresSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Tpetra_Core.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <inlay/belos.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

using MultiVector = Tpetra::MultiVector<double>;
using Operator = Tpetra::Operator<double>;
using Matrix = Tpetra::CrsMatrix<double>;
using Map = Tpetra::Map<>;
using Global = Map::global_ordinal_type;
using Teuchos::RCP;

RCP<Matrix> convection_diffusion(Global side) {
  const auto map = Teuchos::rcp(new Map(side * side * side, 0, Tpetra::getDefaultComm()));
  auto matrix = Teuchos::rcp(new Matrix(map, 7));
  for (Global row = map->getMinGlobalIndex(); row <= map->getMaxGlobalIndex(); ++row) {
    const auto add = [&](Global column, double value) {
      matrix->insertGlobalValues(row, 1, &value, &column);
    };
    add(row, 6.5);
    for (const Global step : {Global{1}, side, side * side}) {
      if (row / step % side > 0) add(row - step, -1.2);
      if (row / step % side < side - 1) add(row + step, -0.8);
    }
  }
  matrix->fillComplete();
  return matrix;
}

/// Times the sparse products separately.
struct TimedOperator : Operator {
  RCP<const Matrix> matrix;
  mutable double seconds = 0;

  RCP<const Map> getDomainMap() const override { return matrix->getDomainMap(); }
  RCP<const Map> getRangeMap() const override { return matrix->getRangeMap(); }

  void apply(const MultiVector& x, MultiVector& y, Teuchos::ETransp mode, double alpha,
             double beta) const override {
    const Kokkos::Timer timer;
    matrix->apply(x, y, mode, alpha, beta);
    Kokkos::fence();
    seconds += timer.seconds();
  }
};

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  const auto a = Teuchos::rcp(new TimedOperator);
  a->matrix = convection_diffusion(argc > 1 ? std::stoi(argv[1]) : 50);
  const int block_size = argc > 2 ? std::stoi(argv[2]) : 8;
  const auto map = a->getDomainMap();
  const auto x = Teuchos::rcp(new MultiVector(map, block_size));
  const auto b = Teuchos::rcp(new MultiVector(map, block_size));
  for (int j = 0; j < block_size; ++j) {
    const auto column = b->getDataNonConst(j);
    for (int i = 0; i < column.size(); ++i) {
      const auto index = static_cast<double>(map->getGlobalElement(i) + 1);
      column[i] = std::sin(index * index * (j + 1));
    }
  }

  const auto problem =
      Teuchos::rcp(new Belos::LinearProblem<double, MultiVector, Operator>(a, x, b));
  problem->setProblem();
  const auto options = Teuchos::parameterList();
  options->set("Block Size", block_size).set("Convergence Tolerance", 1e-8);
  options->set("Num Blocks", block_size == 1 ? 50 : 15);
  if (argc > 3) options->set("Orthogonalization", argv[3]);
  Belos::BlockGmresSolMgr<double, MultiVector, Operator> solver(problem, options);

  a->seconds = 0;
  const Kokkos::Timer timer;
  const bool converged = solver.solve() == Belos::Converged;
  const double seconds = timer.seconds();

  std::vector<double> before(block_size), after(block_size);
  b->norm2(Teuchos::arrayViewFromVector(before));
  a->matrix->apply(*x, *b, Teuchos::NO_TRANS, -1, 1);
  b->norm2(Teuchos::arrayViewFromVector(after));
  double residual = 0;
  for (int j = 0; j < block_size; ++j) residual = std::max(residual, after[j] / before[j]);

  const bool is_solved = converged && residual < 1e-7;
  if (map->getComm()->getRank() == 0) {
    std::printf("%s in %d iterations, to the residual %.2e\n", is_solved ? "converged" : "failed",
                solver.getNumIters(), residual);
    std::printf("solve %.3f s, of which sparse %.3f s and dense %.3f s\n", seconds, a->seconds,
                seconds - a->seconds);
  }
  return is_solved ? 0 : 1;
}
