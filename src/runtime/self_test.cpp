#include "runtime/self_test.hpp"

#include <atomic>
#include <iostream>
#include <map>
#include <mutex>
#include <tuple>

#include "arch/stream.hpp"
#include "runtime/builtin.hpp"
#include "runtime/validated_architectures.hpp"

namespace inlay {
namespace {

std::atomic<bool> any_self_test_failed{false};

/// A self-test in progress on this thread. Tests nest where a component calls other routines.
class RunningTest {
 public:
  RunningTest(const AnyComponent& component, const AnyCall& call)
      : component_(component), call_(call), enclosing_(innermost) {
    innermost = this;
  }
  ~RunningTest() { innermost = enclosing_; }
  RunningTest(const RunningTest&) = delete;
  RunningTest& operator=(const RunningTest&) = delete;

  static bool exists() { return innermost != nullptr; }

  static bool exists_for(const AnyComponent& component, const AnyCall& call) {
    for (const RunningTest* test = innermost; test != nullptr; test = test->enclosing_) {
      if (&test->component_ == &component && test->call_.get_routine() == call.get_routine() &&
          test->call_.get_type() == call.get_type()) {
        return true;
      }
    }
    return false;
  }

  /// The device of the outermost call, since a test may substitute one with fewer compute units.
  static const Device* get_real_device(const AnyCall& call) {
    const Device* device = call.device;
    for (const RunningTest* test = innermost; test != nullptr; test = test->enclosing_) {
      if (test->call_.space.backend == call.space.backend) device = test->call_.device;
    }
    return device;
  }

 private:
  static inline thread_local const RunningTest* innermost = nullptr;

  const AnyComponent& component_;
  const AnyCall& call_;
  const RunningTest* enclosing_;
};

class SelfTestResults {
 public:
  static SelfTestResults& get_instance() {
    static SelfTestResults& results = *new SelfTestResults;
    return results;
  }

  std::optional<bool> find(const AnyComponent& component, const AnyCall& call) {
    const std::lock_guard lock(mutex_);
    const auto found = passed_.find(make_key(component, call));
    return found == passed_.end() ? std::nullopt : std::optional(found->second);
  }

  /// False if another thread has recorded a result first.
  bool record(const AnyComponent& component, const AnyCall& call, bool passed) {
    const std::lock_guard lock(mutex_);
    if (!passed) any_self_test_failed = true;
    return passed_.try_emplace(make_key(component, call), passed).second;
  }

 private:
  using Key = std::tuple<const AnyComponent*, const Device*, std::string_view, Type>;

  static Key make_key(const AnyComponent& component, const AnyCall& call) {
    return {&component, RunningTest::get_real_device(call), call.get_routine(), call.get_type()};
  }

  std::mutex mutex_;
  std::map<Key, bool> passed_;
};

/// Not inlined, so that a call on validated hardware does not set up its frame.
[[gnu::noinline]] bool find_or_run_self_test(const AnyComponent& component, const AnyCall& call,
                                             SelfTest self_test) {
  if (const auto passed = SelfTestResults::get_instance().find(component, call)) return *passed;
  if (RunningTest::exists_for(component, call)) return true;  // a recursive call of that test

  // The test waits for its results and must stay out of the graph, so under capture it takes
  // another stream. Only built-in components can be directed there.
  Context context = call;
  context.device = RunningTest::get_real_device(call);
  const arch::StreamIdentity stream = arch::identify_stream(call.space);
  if (stream.is_capturing()) {
    if (!is_builtin_path(component.path)) return true;
    context.space.stream = arch::get_auxiliary_stream(stream.device);
  }
  const arch::RelaxedCaptureMode relaxed(stream.device >= 0);

  // No lock is held meanwhile: this instance may be waiting for another thread's work.
  const RunningTest running(component, call);
  const std::optional<std::string> error = self_test(Registry::global(), component, call, context);
  if (SelfTestResults::get_instance().record(component, call, !error) && error) {
    std::cerr << detail::text("inlay: ", component.path, " failed its self-test on ",
                              call.device->name, " (", call.device->architecture,
                              ") and is disabled: ", *error, '\n');
  }
  return !error;
}

}  // namespace

[[gnu::flatten]] bool passes_self_test(const AnyComponent& component, const AnyCall& call,
                                       SelfTest self_test) {
  return (is_validated(*call.device) && !call.settings->check_first_use) ||
         component.rank >= builtin_rank_limit || find_or_run_self_test(component, call, self_test);
}

bool is_running_self_test() { return RunningTest::exists(); }

bool is_disabled(const AnyComponent& component, const AnyCall& call) {
  return any_self_test_failed && SelfTestResults::get_instance().find(component, call) == false;
}

}  // namespace inlay
