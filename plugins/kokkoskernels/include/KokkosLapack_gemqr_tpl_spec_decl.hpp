// Shadows Kokkos Kernels' header of the same name, which KokkosLapack_gemqr.hpp reaches through the
// include path.
#pragma GCC system_header

#include_next <KokkosLapack_gemqr_tpl_spec_decl.hpp>

#include "inlay/kokkoskernels/qr.hpp"
