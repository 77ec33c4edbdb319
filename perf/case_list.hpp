#pragma once

// For the named cases in each operation's cases.cpp.

#include <vector>

#include "case.hpp"
#include "inlay/error.hpp"

namespace perf {

class CaseList {
 public:
  std::vector<Case> cases;

  /// The text of the case is the concatenation of `words`.
  template <class... Words>
  void add(const char* group, const Words&... words) {
    cases.push_back(Case::parse(inlay::detail::text(words...)));
    cases.back().group = group;
  }

  template <class... Words>
  void add_in_both_layouts(const char* group, const Words&... words) {
    add(group, "LLL ", words...);
    add(group, "RRR ", words...);
  }
};

/// The lengths of an application's vectors.
std::vector<Index> get_lengths(Index scale);

/// A static object of this type registers named cases. `scale` is 1 on a GPU and 10 on the CPU.
struct CaseRegistration {
  using AddCases = void (*)(CaseList& list, Index scale);

  explicit CaseRegistration(AddCases add_cases);
};

}  // namespace perf
