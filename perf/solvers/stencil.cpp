#include "stencil.hpp"

#include <cmath>

namespace perf {
namespace {

using Index = std::int64_t;
using Policy = Kokkos::TeamPolicy<>;

/// A team computes `rows_per_team` rows of one column.
struct StencilKernel {
  static constexpr int rows_per_team = 2048;

  Matrix x, y;
  Vector diagonal;
  Index side, teams_per_column;

  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    const auto order = static_cast<Index>(x.extent(0));
    const Index column = team.league_rank() / teams_per_column;
    const Index begin = team.league_rank() % teams_per_column * rows_per_team;
    const Index end = Kokkos::min(begin + rows_per_team, order);
    const Index line = side, plane = side * side;
    const double* const d = diagonal.data();
    const double* const u = &x(0, column);
    double* const v = &y(0, column);
    const auto compute_rows = [&](const auto& get) {
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team, begin, end), [&](Index i) {
        v[i] = d[i] * u[i] - (get(i - 1) + get(i + 1)) - (get(i - line) + get(i + line)) -
               (get(i - plane) + get(i + plane));
      });
    };
    if (begin >= plane && end + plane <= order) {
      compute_rows([&](Index i) { return u[i]; });
    } else {
      compute_rows([&](Index i) { return i >= 0 && i < order ? u[i] : 0; });
    }
  }
};

}  // namespace

Stencil Stencil::make_shifted(Index order, double shift) {
  Stencil stencil;
  stencil.diagonal_ = Vector("diagonal", order);
  Kokkos::deep_copy(stencil.diagonal_, 6 + shift);
  return stencil;
}

Stencil Stencil::make_with_wells(Index order, int count) {
  Stencil stencil = make_shifted(order, 0);
  for (int well = 0; well < count; ++well) {
    const Index row = (2 * well + 1) * order / (2 * count);
    Kokkos::deep_copy(Kokkos::subview(stencil.diagonal_, row), -2 - 1. * well / count);
  }
  return stencil;
}

void Stencil::apply(const Matrix& x, const Matrix& y) const {
  const Index side = std::llround(std::cbrt(static_cast<double>(get_order())));
  const Index teams_per_column = (get_order() - 1) / StencilKernel::rows_per_team + 1;
  Kokkos::parallel_for("stencil", Policy(teams_per_column * x.extent_int(1), Kokkos::AUTO),
                       StencilKernel{x, y, diagonal_, side, teams_per_column});
}

void fill_pseudorandom(const Matrix& x) {
  Kokkos::parallel_for(
      "fill_pseudorandom", x.size(), KOKKOS_LAMBDA(std::uint64_t index) {
        std::uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15U;  // SplitMix64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
        x(index % x.extent(0), index / x.extent(0)) = static_cast<double>(bits >> 11) * 0x1p-52 - 1;
      });
}

}  // namespace perf
