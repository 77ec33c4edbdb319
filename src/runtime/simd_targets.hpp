#pragma once

#include "inlay/needs.hpp"

namespace inlay {
namespace arch {

struct Baseline;
struct Avx2;
struct Avx512;

}  // namespace arch

/// Calls `function.operator()<Isa>(name, rank, needs)` for each instruction set of this build.
/// `Isa` is incomplete here: it selects what a routine's host/simd.cpp instantiates for
/// `arch::SimdTarget`.
template <class Function>
void for_each_simd_target(const Function& function) {
  const Need on_host = need::backend == Backend::host;
  function.template operator()<arch::Baseline>("baseline", 10, Needs{on_host});
#ifdef INLAY_AVX
  function.template operator()<arch::Avx2>("avx2", 20, Needs{on_host, need::instruction("avx2")});
  function.template operator()<arch::Avx512>("avx512", 30,
                                             Needs{on_host, need::instruction("avx512")});
#endif
}

}  // namespace inlay
