#pragma once

#include "inlay/component_registry.hpp"
#include "routines/mixed_gemm/host/kernels.hpp"

namespace inlay::host {

/// Adds mixed_gemm.f64.<name>, with the kernels of gemm.f64.<name> and with its rank and `needs`.
void add_widening_gemm(Registry& registry, const char* name, int rank, const Needs& needs,
                       const KernelSet& double_kernels, Pack widening_pack);

}  // namespace inlay::host
