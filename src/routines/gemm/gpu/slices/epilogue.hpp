#pragma once

#include "inlay/collective/gemm/epilogue.hpp"
#include "inlay/team/wave.hpp"
#include "routines/gemm/gpu/slices/format.hpp"
#include "routines/gemm/gpu/warpgroup/mainloop.hpp"

namespace inlay::kernels {

/// The epilogue of a WarpgroupGemm of FP16 slices. It removes the row scales, and adds the products
/// of the outliers.
template <class T, class Tile_>
struct SlicedEpilogue {
  using Tile = Tile_;
  using Instruction = typename Tile::Instruction;
  using Accumulator = WarpgroupAccumulator<Tile>;
  static constexpr int component_count = Number<T>::component_count;
  static constexpr int height = Tile::m / component_count, width = Tile::n / component_count;
  static constexpr std::size_t scratch_bytes = 0;

  Epilogue<T, T> epilogue;
  SlicedOperands<T> operands;

  INLAY_FUNCTION bool should_compute() const { return *operands.needs_fallback == 0; }

  class Writer {
    using Consumers = typename Tile::Consumers;

   public:
    template <class Team>
    INLAY_FUNCTION Writer(const Team& /*team*/, const SlicedEpilogue& parameters)
        : parameters_(parameters) {}

    INLAY_FUNCTION void store_tile(const Consumers& team, const Assignment& work,
                                   Accumulator& sums) const {
      parameters_.store_tile(team, work.tile_row * height, work.tile_col * width, sums);
    }

    INLAY_FUNCTION static void wait_stores(const Consumers& /*team*/) {}

   private:
    const SlicedEpilogue& parameters_;
  };

 private:
  struct Fragment {
    static constexpr int size = Accumulator::size / (component_count * component_count);
    T values[size];

    INLAY_FUNCTION T get_value(int v) const { return values[v]; }
  };

  /// A complex element consists of 2 x 2 real sums, whose rows are in lanes l and l XOR 4. Of the
  /// two elements that such a pair of lanes shares, each lane takes one.
  INLAY_FUNCTION static arch::Position get_position(int lane, int v) {
    const arch::Position first = Instruction::c_lane(lane);
    if constexpr (component_count == 1) {
      return first + Instruction::c_element(v);
    } else {
      return {first.i / 2 + first.i % 2 * 4, first.j / 2 + 4 * v};
    }
  }

  template <class Team>
  INLAY_FUNCTION static T gather_sum([[maybe_unused]] const Team& team, const Accumulator& sums,
                                     int v) {
    if constexpr (component_count == 1) {
      return sums.c[v];
    } else {
      // A's real parts contribute (rr, ri), and its imaginary parts (-ii, ir).
      const bool is_imaginary = Instruction::c_lane(thread_index(team)).i % 2 == 1;
      const float* c = sums.c + 4 * v;
      const T local = is_imaginary ? T(-c[3], c[2]) : T(c[0], c[1]);
      return local + wave_exchange(team, is_imaginary ? T(-c[1], c[0]) : T(c[2], c[3]), 4);
    }
  }

  INLAY_FUNCTION static RowScale load_scale(const SlicedPanel<T>& panel, int i) {
    return panel.scales[detail::min(i, static_cast<int>(panel.source.rows) - 1)];
  }

  template <class Team>
  INLAY_FUNCTION void store_tile(const Team& team, int row, int col,
                                 const Accumulator& sums) const {
    const int thread = thread_index(team);
    const bool has_outlier = (thread < Tile::m ? load_scale(operands.a, row + thread % height)
                                               : load_scale(operands.b, col + thread % width))
                                 .outlier_index != RowScale::no_outlier;
    int lane = thread % arch::warpgroup_size;
    arch::keep_in_register(lane);
    const int first_row = row + thread / arch::warpgroup_size * (Instruction::m / component_count);
    Fragment fragment;
    INLAY_UNROLL
    for (int v = 0; v < Fragment::size; ++v) {
      const arch::Position p = get_position(lane, v);
      // Sums are under 2^60, so any lower exponent also underflows to zero.
      const int exponent = detail::max(-252, -load_scale(operands.a, first_row + p.i).exponent -
                                                 load_scale(operands.b, col + p.j).exponent);
      const T sum = gather_sum(team, sums, v);
      fragment.values[v] = Number<T>::from_components(
          scale_by_power_of_two(Number<T>::get_component(sum, 0), exponent),
          scale_by_power_of_two(Number<T>::get_component(sum, 1), exponent));
    }
    epilogue.template store_fragment<Instruction::m / component_count, width>(
        first_row, col, fragment, [lane](int v) { return get_position(lane, v); });
    if (barrier_any(team, has_outlier)) add_outliers(thread, row, col);
  }

  INLAY_FUNCTION void add_outliers(int thread, int row, int col) const {
    const Strided<const T>& a = operands.a.source;
    const Strided<const T>& b = operands.b.source;
    INLAY_NO_UNROLL
    for (int e = thread; e < height * width; e += Tile::threads) {
      const int i = row + e % height;
      const int j = col + e / height;
      if (i >= epilogue.c.rows || j >= epilogue.c.cols || !contains(epilogue.part, i, j)) continue;
      const auto add_product = [&](int l) {
        if (l == RowScale::no_outlier) return;
        epilogue.c(i, j) += epilogue.scaling(conjugate_if(a.conjugate, a(i, l)) *
                                             conjugate_if(b.conjugate, b(j, l)));
      };
      const int& a_index = operands.a.scales[i].outlier_index;
      const int& b_index = operands.b.scales[j].outlier_index;
      add_product(a_index);
      if (b_index != a_index) add_product(b_index);
    }
  }
};

}  // namespace inlay::kernels
