// See KokkosBlas3_trsm_tpl_spec_decl.hpp. Only releases without KokkosLapack have this header; in
// the others KokkosBlas::trtri calls KokkosLapack::trtri.
#pragma once
#pragma GCC system_header

#include_next <KokkosBlas_trtri_tpl_spec_decl.hpp>

#include "inlay/kokkoskernels/trtri.hpp"

INLAY_TRTRI_OVERLOAD(KokkosBlas)
