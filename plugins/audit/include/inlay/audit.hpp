#pragma once

// Control of an audit build from code. See docs/audit.md.

#include <cstdint>
#include <string>

namespace inlay::audit {

/// Which implementation runs the calls that Inlay serves.
enum class Mode : std::uint8_t { inlay, kokkos_kernels, both };

/// It starts from INLAY_AUDIT. Throws if that has a bad value.
Mode get_mode();
void set_mode(Mode mode);

/// Returns the report of the calls made in Mode::both since the last call of this function; empty
/// if there were none. Kokkos::finalize prints what remains to standard error.
std::string take_report();

}  // namespace inlay::audit
