#pragma once

#include "inlay/detail/macros.hpp"

namespace inlay::test {

/// An operation whose value is large enough for the reduction kernel's smallest teams.
struct Histogram {
  static constexpr int bins = 35;

  struct Value {
    int counts[bins];
  };

  struct Single {
    INLAY_FUNCTION Value operator()(int bin) const {
      Value value{};
      value.counts[bin] = 1;
      return value;
    }
  };

  INLAY_FUNCTION Value identity() const { return {}; }

  INLAY_FUNCTION Value operator()(Value a, const Value& b) const {
    for (int bin = 0; bin < bins; ++bin) a.counts[bin] += b.counts[bin];
    return a;
  }
};

}  // namespace inlay::test
