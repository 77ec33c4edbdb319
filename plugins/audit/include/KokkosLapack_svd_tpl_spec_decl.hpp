// Shadows Kokkos Kernels' header of the same name, in an audit build.
#pragma GCC system_header

#include_next <KokkosLapack_svd_tpl_spec_decl.hpp>

#include "inlay/audit/other_routines.hpp"
