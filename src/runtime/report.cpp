#include "runtime/report.hpp"

#include <chrono>
#include <iostream>
#include <mutex>
#include <set>
#include <string_view>

#include "arch/stream.hpp"
#include "inlay/views.hpp"

namespace inlay {
namespace {

struct ReportTotal {
  long call_count = 0;
  double seconds = 0;
  std::set<std::string_view> component_paths;

  ReportTotal& operator+=(const ReportTotal& other) {
    call_count += other.call_count;
    seconds += other.seconds;
    component_paths.insert(other.component_paths.begin(), other.component_paths.end());
    return *this;
  }
};

class Report {
 public:
  static Report& get_instance() {
    static Report& report = *new Report;
    return report;
  }

  void add(const CallLabel& label, const ReportTotal& total) {
    const std::lock_guard lock(mutex_);
    summary_.add(label, total);
  }

 private:
  Report() {
    Kokkos::push_finalize_hook([this] { print(); });
  }

  void print() const {
    const auto rows = summary_.make_rows();
    const double total_seconds = rows.back().total.seconds;
    std::vector<TableRow> table{{"calls", "seconds", "share", "routine and shape", "components"}};
    for (const auto& [label, total, is_shape] : rows) {
      std::string paths;
      for (const std::string_view path : total.component_paths) paths += detail::text(path, ' ');
      const double share = total_seconds > 0 ? total.seconds / total_seconds : 0;
      table.push_back({std::to_string(total.call_count), format_fixed(total.seconds, 6),
                       format_fixed(100 * share, 1) + '%', label, is_shape ? paths : ""});
    }
    std::cerr << format_table(table, 3);
  }

  std::mutex mutex_;
  Summary<ReportTotal> summary_;
};

void wait_for_device([[maybe_unused]] const Space& space) {
#if INLAY_HAS_GPU
  if (space.backend == Backend::host || arch::is_capturing(space)) return;
  detail::fence(instance_of<detail::Gpu>(space), "inlay: timing for the report");
#endif
}

}  // namespace

double measure_seconds(const Space& space, const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  wait_for_device(space);
  const Clock::time_point start = Clock::now();
  work();
  wait_for_device(space);
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void add_to_report(const CallLabel& label, const AnyComponent* component, double seconds) {
  ReportTotal total{1, seconds, {}};
  if (component != nullptr) total.component_paths.insert(component->path);
  Report::get_instance().add(label, total);
}

}  // namespace inlay
