#pragma once

#include <cfenv>
#include <utility>

namespace inlay::host {

/// For work that may overflow, and is then repeated with scaling. Until the end of the scope, traps
/// are masked and exception flags are discarded, on this thread and in the tasks that it runs.
class ScopedSpeculation {
 public:
  ScopedSpeculation() : was_active_(std::exchange(is_active_, true)) { std::feholdexcept(&saved_); }
  ~ScopedSpeculation() {
    std::fesetenv(&saved_);
    is_active_ = was_active_;
  }
  ScopedSpeculation(const ScopedSpeculation&) = delete;
  ScopedSpeculation& operator=(const ScopedSpeculation&) = delete;

  static bool is_active() { return is_active_; }

 private:
  static inline thread_local bool is_active_ = false;

  bool was_active_;
  std::fenv_t saved_{};
};

}  // namespace inlay::host
