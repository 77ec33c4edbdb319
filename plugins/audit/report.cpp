#include "report.hpp"

#include <iomanip>
#include <iostream>
#include <mutex>
#include <set>
#include <utility>

#include "inlay/audit.hpp"
#include "inlay/detail/kokkos.hpp"

namespace inlay::audit {
namespace {

struct UnservedTotal {
  long call_count = 0;
  double seconds = 0;
};

using CallAndReason = std::pair<std::string, std::string>;

struct Totals {
  Summary<ComparedTotal> compared;
  std::map<CallAndReason, long> uncompared;
  std::map<CallAndReason, UnservedTotal> unserved;
};

struct State {
  std::mutex mutex;
  Totals totals;
  std::set<CallLabel> seen_labels;
};

State& get_state() {
  static State& state = *new State;  // never destroyed: static destructors may call
  return state;
}

template <class Change>
void change_totals(const Change& change) {
  [[maybe_unused]] static const bool has_hook =
      (Kokkos::push_finalize_hook([] { std::cerr << take_report(); }), true);
  State& state = get_state();
  const std::lock_guard lock(state.mutex);
  change(state.totals);
}

std::string format_difference(double value) {
  return value == 0 ? "0" : detail::text(std::scientific, std::setprecision(1), value);
}

std::string format_compared(const Summary<ComparedTotal>& summary) {
  if (summary.empty()) return "";
  std::vector<TableRow> table{{"calls", "Inlay s", "Kokkos Kernels s", "speed-up", "difference",
                               "relative", "routine and shape"}};
  for (const auto& [label, total, is_shape] : summary.make_rows()) {
    const auto& [absolute, relative, mismatch_count] = total.difference;
    table.push_back(
        {std::to_string(total.call_count), format_fixed(total.seconds, 6),
         format_fixed(total.kokkos_kernels_seconds, 6),
         total.seconds > 0 ? format_fixed(total.kokkos_kernels_seconds / total.seconds, 2) : "",
         format_difference(absolute), format_difference(relative), label,
         mismatch_count > 0 ? detail::text("differing integers: ", mismatch_count) : ""});
  }
  return "inlay: Calls that ran in both implementations\n" + format_table(table, 6);
}

std::string format_uncompared(const std::map<CallAndReason, long>& calls) {
  if (calls.empty()) return "";
  std::vector<TableRow> table{{"calls", "routine", "reason"}};
  for (const auto& [key, count] : calls)
    table.push_back({std::to_string(count), key.first, key.second});
  return "inlay: Calls that ran in Inlay alone\n" + format_table(table, 1);
}

std::string format_unserved(const std::map<CallAndReason, UnservedTotal>& calls) {
  if (calls.empty()) return "";
  std::vector<std::pair<CallAndReason, UnservedTotal>> sorted(calls.begin(), calls.end());
  std::ranges::sort(sorted, std::greater(), [](const auto& x) { return x.second.seconds; });
  std::vector<TableRow> table{{"calls", "seconds", "call", "reason"}};
  for (const auto& [key, total] : sorted) {
    table.push_back(
        {std::to_string(total.call_count), format_fixed(total.seconds, 6), key.first, key.second});
  }
  return "inlay: Calls that Inlay does not serve\n" + format_table(table, 2);
}

}  // namespace

ComparedTotal& ComparedTotal::operator+=(const ComparedTotal& other) {
  call_count += other.call_count;
  seconds += other.seconds;
  kokkos_kernels_seconds += other.kokkos_kernels_seconds;
  difference.merge(other.difference);
  return *this;
}

bool mark_as_seen(const CallLabel& label) {
  State& state = get_state();
  const std::lock_guard lock(state.mutex);
  return state.seen_labels.insert(label).second;
}

void add_compared_call(const CallLabel& label, const ComparedTotal& total) {
  change_totals([&](Totals& totals) { totals.compared.add(label, total); });
}

void add_uncompared_call(const std::string& routine, const std::string& reason) {
  change_totals([&](Totals& totals) { ++totals.uncompared[{routine, reason}]; });
}

void add_unserved_call(const std::string& signature, const std::string& reason, double seconds) {
  change_totals([&](Totals& totals) {
    UnservedTotal& total = totals.unserved[{signature, reason}];
    ++total.call_count;
    total.seconds += seconds;
  });
}

std::string take_report() {
  State& state = get_state();
  const std::lock_guard lock(state.mutex);
  const Totals totals = std::exchange(state.totals, {});
  return format_compared(totals.compared) + format_uncompared(totals.uncompared) +
         format_unserved(totals.unserved);
}

}  // namespace inlay::audit
