#pragma once

#include <optional>

#include "inlay/error.hpp"
#include "inlay/workspace.hpp"
#include "runtime/fallback_report.hpp"
#include "runtime/host_threads.hpp"

namespace inlay::triangular {

/// Acquires the workspace of `workers`, to be held across several kernels. Returns false, and
/// reports it once, if the allocation fails; the caller then plans for scratch on the stack.
inline bool try_acquire_scratch(std::optional<Workspace>& workspace, const Space& space,
                                host::Workers& workers) try {
  if (const std::size_t bytes = workers.get_workspace_bytes(); bytes > 0)
    workers.workspace = workspace.emplace(space, bytes).data<char>();
  return true;
} catch (const WorkspaceUnavailable& error) {
  report_fallback("a host solve or factorization runs in smaller blocks", error.what());
  return false;
}

}  // namespace inlay::triangular
