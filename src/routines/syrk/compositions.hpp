#pragma once

// The components that run a nested product and then a Merge.

#include "inlay/component_registry.hpp"
#include "routines/syrk/merge.hpp"

namespace inlay {

/// Adds gemm.<type>.gram.host, which computes a product A A^T or A A^H as one triangle.
void add_host_compositions(Registry& registry, Type type, MergeFunction merge);

/// Adds gemm.<type>.gram.gpu, and syrk.<type>.full, which takes a triangle of a whole product.
void add_gpu_compositions(Registry& registry, Type type, MergeFunction merge);

}  // namespace inlay
