// Times whole solves. compare.py runs the builds with and without the plugin in turns.
//
//   inlay_solvers <unknowns> <timed runs> [cg | gmres | block_gmres:<width> | lobpcg:<width>]...

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "solvers.hpp"

namespace perf {
namespace {

std::int64_t parse_integer(const std::string& name, const std::string& text, std::int64_t min,
                           std::int64_t max) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (*end == 0 && value >= static_cast<double>(min) && value <= static_cast<double>(max)) {
    return static_cast<std::int64_t>(value);
  }
  throw std::runtime_error(name + " is \"" + text + "\"; it must be from " + std::to_string(min) +
                           " to " + std::to_string(max));
}

std::unique_ptr<Solver> make_solver(const std::string& name, std::int64_t order) {
  const auto parse_width = [&] {
    return static_cast<int>(parse_integer("the width", name.substr(name.find(':') + 1), 2, 64));
  };
  if (name == "cg") return make_cg(order);
  if (name == "gmres") return make_gmres(order, 1);
  if (name.starts_with("block_gmres:")) return make_gmres(order, parse_width());
  if (name.starts_with("lobpcg:")) return make_lobpcg(order, parse_width());
  throw std::runtime_error("the solver is \"" + name +
                           "\"; it must be cg, gmres, block_gmres:<width> or lobpcg:<width>");
}

/// Prints one row, with the median time of the runs after the first.
void time_solver(const std::string& name, std::int64_t order, std::int64_t run_count) {
  const std::unique_ptr<Solver> solver = make_solver(name, order);
  std::vector<double> seconds;
  int iteration_count = 0;
  for (std::int64_t run = 0; run <= run_count; ++run) {
    Kokkos::fence();
    const Kokkos::Timer timer;
    iteration_count = solver->solve();
    Kokkos::fence();
    seconds.push_back(timer.seconds());
  }
  std::sort(seconds.begin() + 1, seconds.end());
  const double residual = solver->compute_residual();
  std::printf("%-15s %10d %10.2e %12.6f %12.6f\n", name.c_str(), iteration_count, residual,
              seconds.front(), seconds[(run_count + 1) / 2]);
  std::fflush(stdout);
  if (!(residual <= 2 * Solver::tolerance)) throw std::runtime_error(name + " did not converge");
}

}  // namespace
}  // namespace perf

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc < 3)
    throw std::runtime_error("the arguments are: unknowns, timed runs, and any solvers");
  const std::int64_t order = perf::parse_integer("unknowns", argv[1], 5000, 1000000000);
  const std::int64_t run_count = perf::parse_integer("the number of timed runs", argv[2], 0, 1000);
  std::vector<std::string> names(argv + 3, argv + argc);
  if (names.empty()) {
    names = {"cg", "gmres"};
    for (const std::string solver : {"block_gmres:", "lobpcg:"}) {
      for (const int width : {4, 8, 16, 32}) names.push_back(solver + std::to_string(width));
    }
  }
  std::printf("%-15s %10s %10s %12s %12s\n", "solver", "iterations", "residual", "first_s",
              "median_s");
  for (const std::string& name : names) perf::time_solver(name, order, run_count);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "inlay_solvers: %s\n", error.what());
  return 1;
}
