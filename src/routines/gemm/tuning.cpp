#include "inlay/tuning.hpp"

#include <algorithm>
#include <utility>

#include "inlay/error.hpp"
#include "runtime/settings.hpp"

namespace inlay {
namespace {

/// The tunings, and the settings that result from each.
struct TuningTable {
  std::vector<Tuning> given;
  std::vector<Settings> merged;
};

TuningTable& get_table() {
  static TuningTable& table = *new TuningTable;
  return table;
}

void merge_with_settings() {
  auto& [given, merged] = get_table();
  merged.assign(given.size(), settings());
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Tuning& tuning = given[i];
    Settings& result = merged[i];
    if (!result.pin.empty() || result.tile_m != 0 || result.split != 0) continue;
    if (!tuning.component.empty()) {
      if (!is_registered(tuning.component)) continue;  // it was tuned on another kind of device
      result.pin = {tuning.component};
    }
    result.tile_m = tuning.tile_m;
    result.tile_n = tuning.tile_n;
    result.split = tuning.split;
  }
}

[[gnu::noinline]] const Settings* search_table(const Problem& problem) {
  const auto& [given, merged] = get_table();
  const Tuning own = Tuning::of(problem);
  const auto found = std::ranges::find_if(given, [&](const Tuning& t) {
    return t.m == own.m && t.n == own.n && t.k == own.k && t.type == own.type &&
           t.layouts == own.layouts;
  });
  return found == given.end() ? nullptr : &merged[found - given.begin()];
}

}  // namespace

const Settings* Problem::find_tuned_settings() const {
  return is_batched || get_table().given.empty() ? nullptr : search_table(*this);
}

Tuning Tuning::of(const Problem& problem) {
  const auto layout = [](const Matrix& x) { return x.row_major() ? 'R' : 'L'; };
  return {problem.a.type,
          problem.m(),
          problem.n(),
          problem.k(),
          {layout(problem.a), layout(problem.b), layout(problem.c)},
          {}};
}

const std::vector<Tuning>& tunings() {
  settings();  // loads a settings file, which may hold tunings
  return get_table().given;
}

void configure_tunings(std::vector<Tuning> tunings) {
  settings();  // loads a settings file first, so that these replace its tunings
  for (const Tuning& t : tunings) {
    if (std::min({t.m, t.n, t.k}) < 1 || t.layouts.size() != 3 ||
        t.layouts.find_first_not_of("LR") != std::string::npos) {
      detail::fail("inlay: a tuning is for ", t.m, " x ", t.n, " x ", t.k, " with the layouts \"",
                   t.layouts, "\"; extents must be positive, and layouts three of L and R");
    }
    if (!t.component.empty()) check_paths("a tuning", {t.component});
    check_tiling(t.tile_m, t.tile_n, t.split);
  }
  get_table().given = std::move(tunings);
  merge_with_settings();
  set_configure_listener(&merge_with_settings);
}

}  // namespace inlay
