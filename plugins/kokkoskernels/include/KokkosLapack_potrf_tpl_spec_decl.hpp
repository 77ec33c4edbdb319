// Shadows Kokkos Kernels' header of the same name, which KokkosLapack_potrf.hpp reaches through the
// include path.
#pragma GCC system_header

#include_next <KokkosLapack_potrf_tpl_spec_decl.hpp>

#include "inlay/kokkoskernels/potrf.hpp"
