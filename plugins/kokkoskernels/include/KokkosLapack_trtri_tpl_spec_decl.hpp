// See KokkosBlas3_trsm_tpl_spec_decl.hpp.
#pragma once
#pragma GCC system_header

#include_next <KokkosLapack_trtri_tpl_spec_decl.hpp>

#include "inlay/kokkoskernels/trtri.hpp"

INLAY_TRTRI_OVERLOAD(KokkosLapack)
