#pragma once

#include <string>
#include <vector>

#include "inlay/settings.hpp"

namespace inlay {

/// The items between commas, without the spaces around them.
std::vector<std::string> split_list(const std::string& text);

/// Whether `path` is that of a component, or of a family with one, in the global registry.
bool is_registered(const std::string& path);

/// Throws unless each path is registered or built in. A built-in path that this build lacks is
/// valid, so that one job script serves several machines.
void check_paths(const char* setting, const std::vector<std::string>& paths);

void check_tiling(Index tile_m, Index tile_n, int split);

/// `loader` applies the file that INLAY_SETTINGS_FILE names, at the first use of the settings.
void set_settings_file_loader(void (*loader)(const std::string& path));

/// `listener` is called after each `configure`, to update what is derived from the settings.
void set_configure_listener(void (*listener)());

}  // namespace inlay
