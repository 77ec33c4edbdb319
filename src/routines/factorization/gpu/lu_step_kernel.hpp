#pragma once

#include "inlay/collective/factorization/lu_panel.hpp"

namespace inlay::kernels {

/// One elimination step of a panel that is too tall for the registers of a team or a cluster. Each
/// team updates its rows and searches the next column; the last to finish selects the pivot and
/// swaps the rows. Step -1 only searches.
template <class T>
struct LuStepKernel {
  static constexpr int threads = 256, max_team_count = 256;
  static constexpr int max_width = sizeof(T) > 8 ? 4 : 8;
  using Keys = SharedArray<PivotKey, threads / 32>;
  static constexpr std::size_t scratch_bytes = scratch_size<Keys>();

  LuOperands<T> operands;
  int step;
  PivotKey* team_keys;
  unsigned* counter;

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    const Keys keys(team, ScratchIsSized());
    const Strided<T>& a = operands.a;
    const int thread = thread_index(team), next = step + 1;
    const PivotKey own_key = update_rows(team);
    if (next == a.cols) return;

    const PivotKey team_key = reduce_team(team, keys, own_key);
    if (thread == 0) team_keys[team.league_rank()] = team_key;
    if (!last_to_arrive(team, counter, team.league_size())) return;
    const PivotKey best =
        reduce_team(team, keys, thread < team.league_size() ? team_keys[thread] : PivotKey());
    const auto pivot = static_cast<int>(~best.priority);
    if (thread < a.cols) {
      const T value = convert<T>(a(pivot, thread));
      a(pivot, thread) = a(next, thread);
      a(next, thread) = value;
    }
    if (thread != 0) return;
    if (next == 0) operands.status.initialize();
    if (operands.has_pivots()) operands.pivots(next, 0) = operands.status.offset + pivot + 1;
    if (best.has_zero_magnitude()) operands.status.report_failure(next);
  }

 private:
  template <class Team>
  INLAY_FUNCTION PivotKey update_rows(const Team& team) const {
    const Strided<T>& a = operands.a;
    const int next = step + 1;
    const int count = static_cast<int>(a.cols) - next;
    const PivotDivisor<T> divisor(a(detail::max(step, 0), detail::max(step, 0)));
    PivotKey key;
    for (Index row = next + global_thread_index(team); row < a.rows;
         row += Index{threads} * team.league_size()) {
      T values[max_width];
      if (step < 0) {
        values[0] = a(row, 0);
      } else {
        INLAY_UNROLL
        for (int c = 0; c < max_width - 1; ++c) values[c] = c < count ? a(row, next + c) : T();
        const T multiplier = divisor.divide(a(row, step));
        INLAY_UNROLL
        for (int c = 0; c < max_width - 1; ++c) {
          if (c < count) add_product(values[c], -multiplier, a(step, next + c));
        }
        a(row, step) = multiplier;
        INLAY_UNROLL
        for (int c = 0; c < max_width - 1; ++c) {
          if (c < count) a(row, next + c) = values[c];
        }
      }
      if (operands.has_pivots() || row == next) {
        const PivotKey other = PivotKey::make(values[0], ~static_cast<std::uint32_t>(row));
        if (key.is_below(other)) key = other;
      }
    }
    return key;
  }

  template <class Team>
  INLAY_FUNCTION static PivotKey reduce_team(const Team& team, const Keys& keys, PivotKey key) {
    const int lane = thread_index(team) % wave_size<Team>;
    constexpr int wave_count = threads / wave_size<Team>;
    if (lane == key.find_best_lane(team)) keys(thread_index(team) / wave_size<Team>) = key;
    barrier(team);
    return keys((lane < wave_count ? keys(lane) : PivotKey()).find_best_lane(team));
  }
};

}  // namespace inlay::kernels
