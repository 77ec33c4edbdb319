#pragma once

// The routines. inlay/team.hpp has the toolkit for kernels, inlay/registry.hpp that for components.

#include "inlay/batched_gemm.hpp"
#include "inlay/factorizations.hpp"
#include "inlay/gemm.hpp"
#include "inlay/gemv.hpp"
#include "inlay/orthogonalize.hpp"
#include "inlay/qr.hpp"
#include "inlay/rank_updates.hpp"
#include "inlay/reduce.hpp"
#include "inlay/reductions.hpp"
#include "inlay/rotations.hpp"
#include "inlay/settings.hpp"
#include "inlay/syrk.hpp"
#include "inlay/triangular.hpp"
#include "inlay/updates.hpp"
#include "inlay/workspace.hpp"
