// Shadows Kokkos Kernels' header of the same name, which KokkosLapack_getrs.hpp reaches through the
// include path.
#pragma GCC system_header

#include_next <KokkosLapack_getrs_tpl_spec_decl.hpp>

#include "inlay/kokkoskernels/getrs.hpp"
