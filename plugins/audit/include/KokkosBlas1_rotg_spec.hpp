// Shadows Kokkos Kernels' header of the same name, in an audit build.
#pragma GCC system_header

#include_next <KokkosBlas1_rotg_spec.hpp>

#include "inlay/audit/other_routines.hpp"
