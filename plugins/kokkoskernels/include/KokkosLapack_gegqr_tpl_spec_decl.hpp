// Shadows Kokkos Kernels' header of the same name, which KokkosLapack_gegqr.hpp reaches through the
// include path.
#pragma GCC system_header

#include_next <KokkosLapack_gegqr_tpl_spec_decl.hpp>

#include "inlay/kokkoskernels/qr.hpp"
