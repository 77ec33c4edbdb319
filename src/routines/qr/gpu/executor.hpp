#pragma once

#include "inlay/team/wave.hpp"
#include "routines/qr/gpu/elimination.hpp"
#include "routines/qr/gpu/plan.hpp"

namespace inlay::qr {

/// `bytes` of the team's scratch. The launch requests `scratch_alignment` more.
template <class Team>
INLAY_FUNCTION char* allocate_scratch(const Team& team, int bytes) {
  void* const memory = team.team_scratch(0).get_shmem_aligned(bytes, scratch_alignment);
  return static_cast<char*>(arch::Of<Team>::assume_in_scratch(memory));
}

/// The Executor of a GPU team. `reflect` gives each column to 2^lane_bits lanes of a wave.
template <class Team, class T>
struct TeamExecutor {
  using Real = RealOf<T>;
  using Sum =
      typename Number<T>::template With<double>;  // in which long sums of floats do not stall

  const Team& team;
  int lane_bits;
  typename Elimination<T>::Scratch* scratch = nullptr;

  INLAY_FUNCTION int get_rank() const { return get_opaque_thread_index(team); }
  INLAY_FUNCTION static int get_size() { return team_size; }
  INLAY_FUNCTION void synchronize() const { barrier(team); }
  INLAY_FUNCTION bool is_any(bool predicate) const { return barrier_any(team, predicate); }

  /// Every wave computes the whole sum, which needs no barrier.
  INLAY_FUNCTION Real sum_squares(const Strided<T>& x, Real factor) const {
    constexpr int lanes = wave_size<Team>;
    double sum = 0;
    for (Index i = get_rank() % lanes; i < x.rows; i += lanes) {
      sum += get_squared_modulus(x(i, 0) * factor);
    }
    return static_cast<Real>(add_lanes(sum, lanes));
  }

  INLAY_FUNCTION void scale(const Strided<T>& x, Real factor, const T& ratio) const {
    INLAY_NO_UNROLL
    for (Index i = get_rank(); i < x.rows; i += team_size) x(i, 0) = x(i, 0) * factor * ratio;
  }

  INLAY_FUNCTION void reflect(const Strided<T>& tail, const T& tau, const Strided<T>& c) const {
    const int lane_count = 1 << lane_bits, lane = get_rank() & (lane_count - 1);
    const Index tail_step = tail.row_stride << lane_bits, step = c.row_stride << lane_bits;
    const T* const v = tail.data + lane * tail.row_stride;
    INLAY_NO_UNROLL
    for (Index first = 0; first < c.cols; first += team_size >> lane_bits) {
      const Index j = first + (get_rank() >> lane_bits);
      const bool has_top = j < c.cols && lane == 0;
      const Index count = j < c.cols ? (tail.rows - lane + lane_count - 1) >> lane_bits : 0;
      T* const top = c.data + j * c.col_stride;
      T* const x = top + (lane + 1) * c.row_stride;
      double magnitude = 0;
      const auto get_partial_dot = [&](double scale) {
        Sum dot = has_top ? kernels::convert<Sum>(*top) * scale : Sum();
        magnitude = get_magnitude(dot);
        for (Index i = 0; i < count; ++i) {
          const Sum value = kernels::convert<Sum>(x[i * step]) * scale;
          magnitude += get_magnitude(value);
          multiply_add(
              dot, kernels::convert<Sum>(kernels::conjugate_if(!tail.conjugate, v[i * tail_step])),
              value);
        }
        return dot;
      };
      Sum dot = get_partial_dot(1);
      double unscale = 1;
      if constexpr (std::is_same_v<Real, double>) {
        // The rounding errors of subnormal products would grow with the number of rows.
        if (add_lanes(magnitude, lane_count) < Range<double>::min_sum) {
          dot = get_partial_dot(Range<double>::rescale);
          unscale = 1 / Range<double>::rescale;
        }
      }
      const T factor =
          -kernels::convert<T>(kernels::convert<Sum>(tau) * add_lanes(dot, lane_count) * unscale);
      if (has_top) *top += factor;
      add_scaled(count, factor, v, tail_step, tail.conjugate, x, step);
    }
  }

  INLAY_FUNCTION bool eliminate(const Panel<T>& panel,
                                const EliminationRequest<Real>& request) const {
    return Elimination<T>::run(team, *scratch, panel, request);
  }

 private:
  INLAY_FUNCTION static double get_magnitude(const Sum& x) {
    return std::fabs(get_real(x)) + std::fabs(get_imag(x));
  }

  template <class Value>
  INLAY_FUNCTION Value add_lanes(Value value, int lane_count) const {
    for (int mask = lane_count / 2; mask > 0; mask /= 2) value += wave_exchange(team, value, mask);
    return value;
  }

  /// x += factor v, with the loads of a batch before its stores.
  INLAY_FUNCTION static void add_scaled(Index count, const T& factor, const T* v, Index v_step,
                                        bool conjugate, T* x, Index x_step) {
    constexpr int batch = 4;
    INLAY_NO_UNROLL
    for (Index first = 0; first < count; first += batch, v += batch * v_step, x += batch * x_step) {
      T values[batch] = {};
      INLAY_UNROLL
      for (int u = 0; u < batch; ++u) {
        if (first + u >= count) continue;
        values[u] = x[u * x_step];
        multiply_add(values[u], factor, kernels::conjugate_if(conjugate, v[u * v_step]));
      }
      INLAY_UNROLL
      for (int u = 0; u < batch; ++u) {
        if (first + u < count) x[u * x_step] = values[u];
      }
    }
  }
};

}  // namespace inlay::qr
