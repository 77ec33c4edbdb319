#pragma once

#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_iamax.hpp>
#include <KokkosBlas1_nrm1.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_nrm2_squared.hpp>
#include <KokkosBlas1_nrm2w.hpp>
#include <KokkosBlas1_nrm2w_squared.hpp>
#include <KokkosBlas1_nrminf.hpp>
#include <KokkosBlas1_sum.hpp>

#include "arch/instance.hpp"
#include "support/tools.hpp"
#include "support/vectors.hpp"

namespace inlay::test {

template <class T = double>
using OnHost = Kokkos::View<T*, Kokkos::HostSpace>;

}  // namespace inlay::test
