// See KokkosBlas3_trsm_tpl_spec_decl.hpp.
#pragma GCC system_header

#include_next <KokkosBlas3_trmm_tpl_spec_decl.hpp>

#include "inlay/kokkoskernels/triangular.hpp"
