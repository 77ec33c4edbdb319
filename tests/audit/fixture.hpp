#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <regex>
#include <string>

#include "inlay/audit.hpp"
#include "inlay/error.hpp"

namespace inlay::test {

struct ComparedRow {
  int call_count;
  double inlay_seconds, kokkos_kernels_seconds, speed_up, absolute, relative;
};

/// The row of `report` whose label matches `pattern`.
inline ComparedRow find_row(const std::string& report, const std::string& pattern) {
  const std::regex row(R"(inlay: +(\d+) +(\S+) +(\S+) +(\S+) +(\S+) +(\S+) +)" + pattern + " *\n");
  std::smatch match;
  if (!std::regex_search(report, match, row)) detail::fail("no row ", pattern, " in\n", report);
  const auto get = [&](int index) { return std::stod(match[index]); };
  return {std::stoi(match[1]), get(2), get(3), get(4), get(5), get(6)};
}

class Audit : public testing::Test {
 protected:
  void SetUp() override { audit::set_mode(audit::Mode::both); }
  void TearDown() override { EXPECT_EQ(audit::take_report(), ""); }
};

}  // namespace inlay::test
