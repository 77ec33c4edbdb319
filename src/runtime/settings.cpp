#include "runtime/settings.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <mutex>
#include <sstream>
#include <utility>

#include "inlay/error.hpp"
#include "runtime/builtin.hpp"
#include "runtime/selection.hpp"

namespace inlay {
namespace {

std::string read_environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): read once, at start
  return value == nullptr ? "" : value;
}

bool read_flag(const char* name, bool default_value) {
  const std::string value = read_environment(name);
  if (value.empty()) return default_value;
  if (value == "0") return false;
  if (value != "1") detail::fail("inlay: ", name, " is \"", value, "\"; it must be 0 or 1");
  return true;
}

std::vector<std::string> read_list(const char* name,
                                   const std::vector<std::string>& default_value) {
  const std::string value = read_environment(name);
  return value.empty() ? default_value : split_list(value);
}

std::size_t read_mebibytes(const char* name, std::size_t default_value) {
  const std::string value = read_environment(name);
  if (value.empty()) return default_value;
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), count);
  if (error != std::errc() || *end != 0) {
    detail::fail("inlay: ", name, " is \"", value, "\"; it must be a whole number of MiB");
  }
  return std::size_t{count} << 20;
}

void check_settings(const Settings& requested) {
  check_paths("pin", requested.pin);
  check_paths("exclude", requested.exclude);
  check_tiling(requested.tile_m, requested.tile_n, requested.split);
}

/// `base`, with the values that the environment sets.
Settings apply_environment(Settings base) {
  base.pin = read_list("INLAY_PIN", base.pin);
  base.exclude = read_list("INLAY_EXCLUDE", base.exclude);
  base.plain_fp32 = read_flag("INLAY_PLAIN_FP32", base.plain_fp32);
  base.workspace_cap = read_mebibytes("INLAY_WORKSPACE_CAP_MIB", base.workspace_cap);
  base.check_first_use = read_flag("INLAY_CHECK_FIRST_USE", base.check_first_use);
  base.log = read_flag("INLAY_LOG", base.log);
  base.report = read_flag("INLAY_REPORT", base.report);
  return base;
}

void (*settings_file_loader)(const std::string& path) = nullptr;

void load_settings_file() {
  const std::string path = read_environment("INLAY_SETTINGS_FILE");
  if (path.empty()) return;
  if (settings_file_loader != nullptr) return settings_file_loader(path);
  std::cerr << detail::text(
      "inlay: INLAY_SETTINGS_FILE is \"", path,
      "\", but the program is not linked with Inlay::teuchos, so the file is not read\n");
}

std::atomic<Settings*> initialized_settings{nullptr};

/// Loading calls settings() and configure(), and so enters this function again on the same thread.
[[gnu::noinline]] Settings& initialize_settings() {
  static auto& mutex = *new std::recursive_mutex;
  static auto& instance = *new Settings;
  static bool has_started = false;
  const std::lock_guard lock(mutex);
  if (std::exchange(has_started, true)) return instance;
  try {
    load_settings_file();
    configure(apply_environment(instance));
  } catch (...) {
    has_started = false;  // so that every later call throws too
    throw;
  }
  initialized_settings.store(&instance, std::memory_order_release);
  return instance;
}

Settings& get_current() {
  Settings* const current = initialized_settings.load(std::memory_order_acquire);
  return current != nullptr ? *current : initialize_settings();
}

void (*configure_listener)() = nullptr;

}  // namespace

bool is_registered(const std::string& path) {
  return std::ranges::any_of(Registry::global().get_components(), [&](const auto& component) {
    return is_listed(component->path, {path});
  });
}

void check_paths(const char* setting, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (is_registered(path) || is_builtin_path(path)) continue;
    std::string valid;
    for (const auto& component : Registry::global().get_components())
      valid += ' ' + component->path;
    detail::fail("inlay: ", setting, " names \"", path,
                 "\", which is no component or family. The components are:", valid);
  }
}

void check_tiling(Index tile_m, Index tile_n, int split) {
  constexpr Index max_tile = std::numeric_limits<int>::max();
  if (std::min(tile_m, tile_n) < 0 || std::max(tile_m, tile_n) > max_tile ||
      (tile_m == 0) != (tile_n == 0)) {
    detail::fail("inlay: the tile is ", tile_m, " x ", tile_n,
                 "; both sides must be positive and at most ", max_tile, ", or both 0");
  }
  if (split < 0) detail::fail("inlay: split is ", split, "; it must not be negative");
}

std::vector<std::string> split_list(const std::string& text) {
  std::vector<std::string> items;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream >> std::ws, item, ',');) {
    items.push_back(item.substr(0, item.find_last_not_of(' ') + 1));
  }
  return items;
}

const Settings& settings() { return get_current(); }

void configure(Settings settings) {
  check_settings(settings);
  get_current() = std::move(settings);
  if (configure_listener != nullptr) configure_listener();
}

void set_settings_file_loader(void (*loader)(const std::string& path)) {
  settings_file_loader = loader;
}

void set_configure_listener(void (*listener)()) { configure_listener = listener; }

}  // namespace inlay
