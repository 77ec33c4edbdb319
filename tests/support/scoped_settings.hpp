#pragma once

#include <utility>

#include "inlay/settings.hpp"

namespace inlay::test {

/// Changes the settings until the end of the scope.
class ScopedSettings {
 public:
  template <class Change>
  explicit ScopedSettings(const Change& change) : before_(settings()) {
    Settings changed = before_;
    change(changed);
    configure(std::move(changed));
  }
  ~ScopedSettings() { configure(before_); }
  ScopedSettings(const ScopedSettings&) = delete;
  ScopedSettings& operator=(const ScopedSettings&) = delete;

 private:
  Settings before_;
};

}  // namespace inlay::test
