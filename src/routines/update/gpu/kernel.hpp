#pragma once

#include <cstdint>

#include "inlay/device.hpp"
#include "inlay/team/index.hpp"
#include "routines/update/gpu/math.hpp"
#include "routines/update/gpu/tiling.hpp"

namespace inlay::elementwise {

/// The elements of each thread. Up to 64 bytes of matrix loads in flight for each cover the latency
/// of memory; a complex syr2 has the registers for half of that. Only a rank update gains from more
/// than 8 steps, over which it amortizes its longer prologue.
template <class T, class F>
inline constexpr int step_count = detail::min<int>(
    (F::matrix_count > 1 || (F::input_count == 7 && kernels::is_complex<T>) ? 32 : 64) / sizeof(T),
    F::has_triangles ? 16 : 8);

/// An Array, by the axes of a Tiling. The strides are in bytes.
template <class T>
struct TiledArray {
  T constant;
  char* data;
  Index step_bytes;
  unsigned fixed_stride, step_stride;
  bool is_real;

  INLAY_FUNCTION char* get_address(unsigned fixed, int position) const {
    return data + std::uint64_t{fixed} * fixed_stride + Index{position} * step_stride;
  }

  INLAY_FUNCTION T load_invariant(int fixed) const {
    if (data == nullptr) return constant;
    const char* const address = get_address(fixed, 0);
    if (kernels::is_complex<T> && is_real) {
      return T(*reinterpret_cast<const kernels::RealOf<T>*>(address));
    }
    return *reinterpret_cast<const T*>(address);
  }
};

/// Applies the formula `F`. The inputs in `InvariantMask` are loaded once by each thread.
template <class T, class F, unsigned InvariantMask>
struct Kernel {
  static constexpr int steps = step_count<T, F>;

  Tiling tiling;
  TiledArray<T> arrays[F::input_count + F::output_count];
  ScalarMath<T> math;
  Part part;
  bool has_real_diagonal;
  int diagonal;

  Kernel(const Loop& loop, const Tiling& given)
      : tiling(given),
        math{loop.conjugates},
        part(loop.part),
        has_real_diagonal(loop.has_real_diagonal),
        diagonal(static_cast<int>(loop.diagonal)) {
    for (int k = 0; k < detail::min<int>(loop.array_count, std::size(arrays)); ++k) {
      const Array& x = loop.arrays[k];
      const Index fixed_stride = tiling.steps_down_columns ? x.col_stride : x.row_stride;
      const Index step_stride = tiling.steps_down_columns ? x.row_stride : x.col_stride;
      arrays[k] = {*reinterpret_cast<const T*>(x.constant),
                   x.data,
                   step_stride * tiling.step,
                   static_cast<unsigned>(fixed_stride),
                   static_cast<unsigned>(step_stride),
                   x.is_real};
    }
  }

  template <class Team>
  INLAY_FUNCTION void operator()(const Team& team) const {
    const Tiling::Start start = tiling.get_start(team.league_rank(), thread_index(team), steps);
    if (start.fixed < 0 || start.fixed >= tiling.fixed_extent) return;

    // A triangle is stepped along its rows.
    const int last = start.first + (steps - 1) * tiling.step;
    int begin = detail::max(start.first, 0), end = detail::min(last + 1, tiling.step_extent);
    if constexpr (F::has_triangles) {
      if (part == Part::lower) end = detail::min(end, start.fixed - diagonal + 1);
      if (part == Part::upper) begin = detail::max(begin, start.fixed - diagonal);
      // A rank update has the most instructions for each byte, so predicates would limit it.
      if (begin == start.first && end > last) return run_steps<false>(start, begin, end);
    }
    if (begin < end) run_steps<true>(start, begin, end);
  }

 private:
  /// If `IsPredicated`, only the steps whose position on the step axis is in [begin, end).
  template <bool IsPredicated>
  INLAY_FUNCTION void run_steps(Tiling::Start start, int begin, int end) const {
    const auto is_active = [&](int u) {
      const auto offset = static_cast<unsigned>(start.first + u * tiling.step - begin);
      return !IsPredicated || offset < static_cast<unsigned>(end - begin);
    };

    // All loads precede all stores, because an input may be an output.
    T inputs[steps][F::input_count + 1] = {};
    INLAY_UNROLL
    for (int k = F::input_count - 1; k >= 0; --k) {
      if ((InvariantMask >> k & 1) != 0) {
        const T value = arrays[k].load_invariant(start.fixed);
        INLAY_UNROLL
        for (int u = 0; u < steps; ++u) inputs[u][k] = value;
        continue;
      }
      const char* address = arrays[k].get_address(start.fixed, start.first);
      INLAY_UNROLL
      for (int u = 0; u < steps; ++u, address += arrays[k].step_bytes) {
        if (is_active(u)) inputs[u][k] = *reinterpret_cast<const T*>(address);
      }
    }

    char* addresses[F::output_count];
    INLAY_UNROLL
    for (int k = 0; k < F::output_count; ++k) {
      addresses[k] = arrays[F::input_count + k].get_address(start.fixed, start.first);
    }
    INLAY_UNROLL
    for (int u = 0; u < steps; ++u) {
      const bool is_diagonal = start.first + u * tiling.step == start.fixed - diagonal;
      if (is_active(u)) update(inputs[u], addresses, is_diagonal);
      INLAY_UNROLL
      for (int k = 0; k < F::output_count; ++k)
        addresses[k] += arrays[F::input_count + k].step_bytes;
    }
  }

  INLAY_FUNCTION void update(const T* inputs, char* const* addresses,
                             [[maybe_unused]] bool is_diagonal) const {
    T outputs[F::output_count];
    F::apply(math, inputs, outputs);
    if constexpr (kernels::is_complex<T> && F::has_triangles) {
      if (has_real_diagonal && is_diagonal) outputs[0].imag() = inputs[F::input_count - 1].imag();
    }
    if constexpr (kernels::is_complex<T> && F::has_real_output) {
      if (arrays[F::input_count].is_real) {
        *reinterpret_cast<kernels::RealOf<T>*>(addresses[0]) = outputs[0].real();
        return;
      }
    }
    INLAY_UNROLL
    for (int k = 0; k < F::output_count; ++k) *reinterpret_cast<T*>(addresses[k]) = outputs[k];
  }
};

/// Queues `loop` on `space`.
template <class Launcher, class T>
void launch_loop(const Space& space, const Loop& loop) {
  const int steps =
      with_formula(loop.formula, 0, [&]<class F, unsigned>() { return step_count<T, F>; });
  const auto [rows, cols] = get_launch_extents(loop);
  for (Index j = 0; j < loop.cols; j += cols) {
    for (Index i = 0; i < loop.rows; i += rows) {
      const Loop block = get_block(loop, i, j, rows, cols);
      const Tiling tiling = make_tiling(block, sizeof(T), steps);
      with_formula(loop.formula, get_invariant_mask(block, tiling), [&]<class F, unsigned Mask>() {
        Launcher::template launch<team_size, 4, 1>("inlay::elementwise", space, tiling.team_count,
                                                   0, Kernel<T, F, Mask>(block, tiling));
      });
    }
  }
}

}  // namespace inlay::elementwise
