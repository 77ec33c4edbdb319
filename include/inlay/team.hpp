#pragma once

// The toolkit for writing team kernels.

#include "inlay/team/barrier.hpp"
#include "inlay/team/cluster.hpp"
#include "inlay/team/index.hpp"
#include "inlay/team/launch.hpp"
#include "inlay/team/shared_array.hpp"
#include "inlay/team/small_matrix.hpp"
#include "inlay/team/wave.hpp"
