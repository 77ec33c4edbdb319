#pragma once

// The TestTraits of the `Operations`, for the sweeps and the benchmark. They are listed apart so
// that a change to one does not recompile the registry.

#include "operations.hpp"
#include "routines/factorization/test_traits.hpp"
#include "routines/gemm/test_traits.hpp"
#include "routines/mixed_gemm/test_traits.hpp"
#include "routines/orthogonalize/test_traits.hpp"
#include "routines/qr/test_traits.hpp"
#include "routines/reduction/test_traits.hpp"
#include "routines/syrk/test_traits.hpp"
#include "routines/triangular/test_traits.hpp"
#include "routines/update/test_traits.hpp"
