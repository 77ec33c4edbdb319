// Shadows Kokkos Kernels' header of the same name, which KokkosLapack_geqrf.hpp reaches through the
// include path.
#pragma GCC system_header

#include_next <KokkosLapack_geqrf_tpl_spec_decl.hpp>

#include "inlay/kokkoskernels/qr.hpp"
