#pragma once

#include "inlay/arch/intrinsics.hpp"
#include "inlay/team/index.hpp"

namespace inlay::qr {

/// `thread_index` for one phase of a persistent kernel. Otherwise the compiler moves the addresses
/// of all phases out of the task loop, and they spill.
template <class Team>
INLAY_FUNCTION int get_opaque_thread_index(const Team& team) {
  int thread = thread_index(team);
  arch::keep_in_register(thread);
  return thread;
}

}  // namespace inlay::qr
