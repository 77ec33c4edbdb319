// Shadows Kokkos Kernels' header of the same name, which KokkosLapack_potrs.hpp reaches through the
// include path.
#pragma GCC system_header

#include_next <KokkosLapack_potrs_tpl_spec_decl.hpp>

#include "inlay/kokkoskernels/potrs.hpp"
