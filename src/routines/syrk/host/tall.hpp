#pragma once

#include "inlay/component_registry.hpp"

namespace inlay::gram {

/// Adds syrk.<type>.tall_<instruction set>, for a small C and long contiguous rows of A.
void add_tall_components(Registry& registry);

}  // namespace inlay::gram
