#pragma once

#include <string>
#include <vector>

#include "case.hpp"

namespace perf {

/// Times other choices than the cost model's for each product, and writes those that are clearly
/// faster to a settings file.
void tune(const std::vector<Case>& cases, double seconds, const std::string& path);

}  // namespace perf
