// As KokkosBlas3_gemm_spec.hpp, but one level deeper: this routine's public header includes its
// _spec header in quotes, and that includes this one in angle brackets.
#pragma GCC system_header

#include_next <KokkosBlas3_trsm_tpl_spec_decl.hpp>

#include "inlay/kokkoskernels/triangular.hpp"
