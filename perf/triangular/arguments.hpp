#pragma once

#include <algorithm>

#include "case.hpp"
#include "inlay/triangular.hpp"

namespace perf {

/// The modes and the stored matrices with which an application makes the call of a case.
struct TriangularArguments {
  char side, uplo, trans, diag;
  inlay::Matrix a, b;

  TriangularArguments(const Case& c, const inlay::TriangularProblem& problem) {
    const auto has_option = [&](const char* option) {
      return std::ranges::count(c.options, option) > 0;
    };
    side = has_option("right") ? 'R' : 'L';
    uplo = has_option("upper") ? 'U' : 'L';
    trans = has_option("C") ? 'C' : has_option("T") ? 'T' : 'N';
    diag = has_option("unit") ? 'U' : 'N';
    a = (trans != 'N') == (side == 'L') ? problem.a.transposed() : problem.a;
    b = side == 'L' ? problem.b : problem.b.transposed();
  }
};

}  // namespace perf
