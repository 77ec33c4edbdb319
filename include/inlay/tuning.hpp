#pragma once

#include <string>
#include <vector>

#include "inlay/problem.hpp"

namespace inlay {

/// The choices for one GEMM, in place of the cost model's. `inlay_bench --tune` finds them.
struct Tuning {
  Type type = Type::f64;
  Index m = 0, n = 0, k = 0;
  std::string layouts = "LLL";  ///< Of op(A), op(B) and C: L for column-major, R for row-major

  /// As in Settings. What is set there wins.
  std::string component;
  Index tile_m = 0;
  Index tile_n = 0;
  int split = 0;

  /// For the shape of `problem`, with nothing chosen.
  static Tuning of(const Problem& problem);
};

const std::vector<Tuning>& tunings();

/// Replaces them. No other thread may be inside a call. Throws if a value is bad.
void configure_tunings(std::vector<Tuning> tunings);

}  // namespace inlay
