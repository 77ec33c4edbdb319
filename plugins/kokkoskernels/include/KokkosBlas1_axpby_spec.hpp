// Shadows Kokkos Kernels' header of the same name; see KokkosBlas3_gemm_spec.hpp.
#pragma GCC system_header

#include_next <KokkosBlas1_axpby_spec.hpp>

#include "inlay/kokkoskernels/updates.hpp"
