// Selects the implementation, and runs a call in both.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "arch/stream.hpp"
#include "inlay/audit/call.hpp"
#include "report.hpp"
#include "runtime/observation.hpp"
#include "runtime/report.hpp"
#include "snapshot.hpp"

namespace inlay::audit {
namespace {

Mode read_mode_from_environment() {
  const char* const text = std::getenv("INLAY_AUDIT");  // NOLINT(concurrency-mt-unsafe): read once
  const std::string_view value = text == nullptr ? "" : text;
  if (value.empty() || value == "inlay") return Mode::inlay;
  if (value == "kokkoskernels") return Mode::kokkos_kernels;
  if (value == "both") return Mode::both;
  detail::fail("inlay: INLAY_AUDIT is \"", value, "\"; it must be inlay, kokkoskernels or both");
}

std::atomic<Mode>& get_current_mode() {
  static std::atomic<Mode> mode{read_mode_from_environment()};
  return mode;
}

thread_local int kokkos_kernels_depth = 0;

bool is_inside_argument(const InterceptedCall& call, const Matrix& matrix) {
  return std::ranges::any_of(call.views, [&](const ViewArgument& view) {
    return reinterpret_cast<std::uintptr_t>(matrix.data) -
               reinterpret_cast<std::uintptr_t>(view.data) <
           view.span_bytes;
  });
}

/// What Inlay writes into the caller's Views, found by observing its operations.
class Outputs {
 public:
  /// Runs the call once.
  Outputs(const InterceptedCall& call, const std::function<void()>& run_inlay) {
    const CallObserver observer([&](const Invocation& invocation) { save(call, invocation); });
    run_inlay();
  }

  /// Nothing if no operation ran, because the output is empty.
  const std::optional<CallLabel>& get_label() const { return label_; }
  bool is_out_of_memory() const { return is_out_of_memory_; }

  /// In reverse, because a later operation may have saved the result of an earlier one.
  void restore_initial() const {
    for (auto i = snapshots_.size(); i-- > 0;) snapshots_[i].restore_initial();
  }

  void save_expected() const {
    for (const OutputSnapshot& snapshot : snapshots_) snapshot.save_expected();
  }

  Difference compare_with_expected() const {
    Difference difference;
    for (const OutputSnapshot& snapshot : snapshots_)
      difference.merge(snapshot.compare_with_expected());
    return difference;
  }

 private:
  void save(const InterceptedCall& call, const Invocation& invocation) {
    if (!label_) label_ = make_call_label(invocation.call, invocation.operands);
    for (const Operand& operand : invocation.operands) {
      if (is_out_of_memory_ || !operand.is_output() || operand.matrix->empty() ||
          !is_inside_argument(call, *operand.matrix)) {
        continue;
      }
      if (auto snapshot = OutputSnapshot::try_create(call.space, operand)) {
        snapshots_.push_back(std::move(*snapshot));
      } else {
        is_out_of_memory_ = true;
        snapshots_.clear();
      }
    }
  }

  std::optional<CallLabel> label_;
  std::vector<OutputSnapshot> snapshots_;
  bool is_out_of_memory_ = false;
};

/// The first line of a message, of at most 200 characters.
std::string abbreviate(std::string_view message) {
  return std::string(message.substr(0, std::min<std::size_t>(message.find('\n'), 200)));
}

}  // namespace

Mode get_mode() { return get_current_mode().load(std::memory_order_relaxed); }
void set_mode(Mode mode) { get_current_mode().store(mode, std::memory_order_relaxed); }
Mode get_thread_mode() { return kokkos_kernels_depth > 0 ? Mode::kokkos_kernels : get_mode(); }

KokkosKernelsScope::KokkosKernelsScope(const char* routine) {
  // Without a function of Kokkos Kernels for the arguments, the overload resolves to itself.
  constexpr int max_depth = 8;
  if (kokkos_kernels_depth == max_depth) {
    detail::fail("inlay: this release of Kokkos Kernels has no ", routine, " for these arguments");
  }
  ++kokkos_kernels_depth;
}

KokkosKernelsScope::~KokkosKernelsScope() { --kokkos_kernels_depth; }

// Inlay runs first untimed, to find the outputs. Each timed run then starts from the same state:
// just after a restore, with warm caches and no first-call costs.
void run_both(const InterceptedCall& call, const std::function<void()>& run_inlay,
              const ReturnValues& returned) {
  if (arch::is_capturing(call.space)) {
    run_inlay();
    return add_uncompared_call(call.routine, "the stream is being captured");
  }
  const Outputs outputs(call, run_inlay);
  if (!outputs.get_label())
    return add_uncompared_call(call.routine, "it returned before any kernel ran");
  const CallLabel& label = *outputs.get_label();
  if (outputs.is_out_of_memory()) {
    return add_uncompared_call(label.routine, "no memory for two copies of the output");
  }

  const auto measure = [&](const std::function<void()>& run) {
    outputs.restore_initial();
    return measure_seconds(call.space, run);
  };
  ComparedTotal total{1, 0, 0, {}};
  try {
    if (mark_as_seen(label)) measure(call.run_kokkos_kernels);
    total.kokkos_kernels_seconds = measure(call.run_kokkos_kernels);
  } catch (const std::exception& error) {
    measure(run_inlay);
    return add_uncompared_call(label.routine, "Kokkos Kernels throws: " + abbreviate(error.what()));
  }
  outputs.save_expected();
  total.seconds = measure(run_inlay);
  total.difference = outputs.compare_with_expected();
  if (returned.inlay != nullptr) {
    OutputComparison comparison(returned.type);
    comparison.add_elements(returned.inlay, returned.kokkos_kernels, size_of(returned.type));
    total.difference.merge(comparison.get_difference());
  }
  add_compared_call(label, total);
}

}  // namespace inlay::audit
