#pragma once

// Cholesky factorization of one tile by one team.

#include <cmath>

#include "inlay/arch/wave_collectives.hpp"
#include "inlay/collective/factorization/scalar.hpp"
#include "inlay/collective/gemm/fragment_reader.hpp"
#include "inlay/collective/gemm/layout.hpp"

namespace inlay::kernels {

/// A square `Tile` of the lower triangle, in the accumulators of a matrix instruction. It is
/// finished in strips of `Tile::k` columns: a strip goes to scratch, is factored or solved with a
/// row in each lane, is stored, and updates the rest of the tile by matrix instructions.
///
/// The team has `Tile::threads` threads and `scratch_bytes` of level-0 scratch. All make the same
/// calls. A matrix of order at most `Tile::m` is one tile on the diagonal: construct, then
/// `factor`.
template <class Tile>
class CholeskyTile {
  using T = typename Tile::Element;
  using Real = RealOf<T>;
  using Instruction = typename Tile::Instruction;
  using Accumulator = AccumulatorOf<Tile>;
  using Layout = PaddedLayout<Tile>;
  using Scratch = SharedArray<Real, Layout::stage_size>;
  static_assert(Tile::m == Tile::n && Tile::k <= 16 && Tile::threads >= 2 * Tile::m,
                "inlay::CholeskyTile: needs m = n, k <= 16 and at least 2 m threads");

 public:
  static constexpr int order = Tile::m, strip_width = Tile::k;
  static constexpr std::size_t scratch_bytes = scratch_size<Scratch>();

  /// Loads `a`, or its lower triangle if the tile is on the diagonal.
  template <class Team>
  INLAY_FUNCTION CholeskyTile(const Team& team, const Strided<T>& a, bool is_diagonal)
      : a_(a),
        row_count_(static_cast<int>(a.rows)),
        col_count_(static_cast<int>(a.cols)),
        thread_map_(team),
        stage_(Scratch(team, ScratchIsSized()).data()) {
    INLAY_UNROLL
    for (int v = 0; v < Accumulator::size; ++v) {
      const auto [i, j] = get_position(v);
      const T value = i < row_count_ && j < col_count_ && (!is_diagonal || i >= j) ? a(i, j) : T();
      INLAY_UNROLL
      for (int component = 0; component < Tile::component_count; ++component) {
        accumulator.get_register(v + component * Accumulator::size) =
            -Number<T>::get_component(value, component);
      }
    }
  }

  /// Factors a tile on the diagonal. `after_barrier()` runs once in each strip but the first, when
  /// the stores of the previous strip precede a team barrier, and while the last wave is idle.
  template <class Team, class Callback>
  INLAY_FUNCTION void factor(const Team& team, const PanelStatus& status,
                             const Callback& after_barrier) {
    for_each_strip(
        team, [](int /*first*/) {}, after_barrier,
        [&](int first) { factor_strip(team, first, status); });
  }

  /// Solves a tile below the diagonal with the factor `l` of the tile on it.
  /// `wait_for_strip(first)` returns once the strip of `l` that starts at column `first` is visible
  /// to the team.
  template <class Team, class Wait, class Callback>
  INLAY_FUNCTION void solve(const Team& team, const Strided<T>& l, const Wait& wait_for_strip,
                            const Callback& after_barrier) {
    const auto prepare = [&](int first) {
      wait_for_strip(first);
      load_factor_strip(team, l, first);
    };
    for_each_strip(team, prepare, after_barrier, [&](int first) { solve_strip(team, first); });
  }

  /// Minus the tile, so that the products of earlier columns of L are added to it.
  Accumulator accumulator;

 private:
  INLAY_FUNCTION arch::Position get_position(int v) const {
    return thread_map_.wave_origin + Instruction::c_lane(thread_map_.lane) +
           Accumulator::get_position(v);
  }

  // Rows below `order` of the stage hold the tile's strip, and the others the diagonal tile's.

  INLAY_FUNCTION T read_stage(int row, int k) const {
    const Real* const element = stage_ + Layout::get_offset(row, k);
    return Number<T>::from_components(
        element[0], element[(Tile::component_count - 1) * Layout::component_stride]);
  }

  INLAY_FUNCTION void write_stage(int row, int k, const T& value) const {
    INLAY_UNROLL
    for (int component = 0; component < Tile::component_count; ++component) {
      stage_[Layout::get_offset(row, k) + component * Layout::component_stride] =
          Number<T>::get_component(value, component);
    }
  }

  template <class Team, class Prepare, class Callback, class Finish>
  INLAY_FUNCTION void for_each_strip(const Team& team, const Prepare& prepare,
                                     const Callback& after_barrier, const Finish& finish) {
    INLAY_NO_UNROLL
    for (int first = 0;; first += strip_width) {
      INLAY_UNROLL
      for (int v = 0; v < Accumulator::size; ++v) {
        const auto [i, j] = get_position(v);
        if (j / strip_width * strip_width != first) continue;
        write_stage(i, j % strip_width, T() - convert<T>(accumulator.get_value(v)));
      }
      prepare(first);
      barrier(team);
      if (first > 0) after_barrier();
      finish(first);
      arch::Of<Team>::wait_for_stores();
      if (first + strip_width >= col_count_) return;
      barrier(team);
      if (thread_map_.wave_origin.j + Tile::wave_n > first + strip_width) add_strip_product(team);
      barrier(team);
    }
  }

  /// Rows and columns that are finished, or outside the matrix, get unspecified values.
  template <class Team>
  INLAY_FUNCTION void add_strip_product(const Team& team) {
    const Operands<Tile> operands{{}, {.conjugate = true}};
    const FragmentReader<Tile, Layout> reader(operands, thread_map_.wave_origin, thread_map_.lane);
    INLAY_UNROLL
    for (int k_block = 0; k_block < Tile::k_block_count; ++k_block) {
      typename Accumulator::Fragments fragments;
      reader.read_fragments(fragments, stage_, k_block);
      accumulator.multiply_add(team, fragments);
    }
  }

  template <class Team, class Value>
  INLAY_FUNCTION static Value read_lane(const Team& team, const Value& value, int lane) {
    return detail::shuffle_words(
        value, [&](std::uint32_t word) { return arch::read_lane(team, word, lane); });
  }

  /// Every wave repeats the strip's diagonal block in its first lanes, so a step needs no barrier.
  /// The steps form L D, which keeps the square roots out of their dependence chain.
  template <class Team>
  INLAY_FUNCTION void factor_strip(const Team& team, int first, const PanelStatus& status) const {
    const int lane = thread_index(team) % wave_size<Team>;
    const int skipped = thread_index(team) / wave_size<Team> * (wave_size<Team> - strip_width);
    if (skipped > 0 && first + strip_width + skipped >= row_count_) return;
    const bool is_below = lane >= strip_width;
    const int row = first + lane + (is_below ? skipped : 0);
    const bool is_owner = row < row_count_ && (is_below || skipped == 0);

    T x[strip_width];
    INLAY_UNROLL
    for (int k = 0; k < strip_width; ++k) x[k] = read_stage(detail::min(row, order - 1), k);
    Real square = 1;
    INLAY_UNROLL
    for (int k = 0; k < strip_width; ++k) {
      const Real own = Number<T>::get_component(x[k], 0);
      if (lane == k) square = own;
      if (k + 1 == strip_width) break;
      const T multiplier = PivotDivisor<Real>(read_lane(team, own, k)).divide(-x[k]);
      INLAY_UNROLL
      for (int c = k + 1; c < strip_width; ++c) {
        add_product(x[c], multiplier, conjugate_if(true, read_lane(team, x[k], c)));
      }
    }

    const int count = detail::min(+strip_width, col_count_ - first);
    const std::uint64_t failures = arch::ballot(team, lane < count && !(square > 0));
    const Real root = std::sqrt(square > 0 ? square : 1);
    const Real reciprocal = arch::get_normal_reciprocal(root);
    const T diagonal(square > 0 ? root : square);
    INLAY_UNROLL
    for (int k = 0; k < strip_width; ++k) x[k] *= read_lane(team, reciprocal, k);
    if (!is_owner) return;
    if (is_below) {
      INLAY_UNROLL
      for (int k = 0; k < strip_width; ++k) {
        write_stage(row, k, x[k]);
        write_stage(order + row, k, x[k]);
      }
    }
    T* output = &a_(row, first);
    if (lane < count) output[lane * a_.col_stride] = diagonal;
    const int stored_count = detail::min(lane, count);
    INLAY_UNROLL
    for (int k = 0; k < strip_width; ++k, output += a_.col_stride) {
      if (k < stored_count) *output = x[k];
    }
    if (failures != 0 && thread_index(team) == 0) {
      status.report_failure(first + arch::find_first_lane(failures));
    }
  }

  /// Stages the reciprocals in place of the diagonal.
  template <class Team>
  INLAY_FUNCTION void load_factor_strip(const Team& team, const Strided<T>& l, int first) const {
    constexpr int count = order * strip_width / Tile::threads;
    const int thread = thread_index(team);
    const auto locate = [&](int i) {
      const int e = thread + i * Tile::threads;
      return is_k_major(l) ? arch::Position{e / strip_width, e % strip_width}
                           : arch::Position{e % order, e / order};
    };
    const bool has_diagonal = thread < strip_width && first + thread < col_count_;
    const Real diagonal =
        has_diagonal ? Number<T>::get_component(l(first + thread, first + thread), 0) : 1;
    T values[count];
    INLAY_UNROLL
    for (int i = 0; i < count; ++i) {
      const auto [row, k] = locate(i);
      values[i] = row > first + k && row < col_count_ ? l(row, first + k) : T();
    }
    INLAY_UNROLL
    for (int i = 0; i < count; ++i) {
      const auto [row, k] = locate(i);
      if (row != first + k) write_stage(order + row, k, values[i]);
    }
    if (thread < strip_width)
      write_stage(order + first + thread, thread, T(arch::get_normal_reciprocal(diagonal)));
  }

  template <class Team>
  INLAY_FUNCTION void solve_strip(const Team& team, int first) const {
    const int row = thread_index(team);
    if (row >= row_count_) return;
    T x[strip_width];
    INLAY_UNROLL
    for (int k = 0; k < strip_width; ++k) x[k] = read_stage(row, k);
    INLAY_UNROLL
    for (int k = 0; k < strip_width; ++k) {
      x[k] *= Number<T>::get_component(read_stage(order + first + k, k), 0);
      INLAY_UNROLL
      for (int c = k + 1; c < strip_width; ++c) {
        add_product(x[c], -x[k], conjugate_if(true, read_stage(order + first + c, k)));
      }
    }
    T* output = &a_(row, first);
    INLAY_UNROLL
    for (int k = 0; k < strip_width; ++k, output += a_.col_stride) {
      write_stage(row, k, x[k]);
      if (first + k < col_count_) *output = x[k];
    }
  }

  Strided<T> a_;
  int row_count_, col_count_;
  ThreadMap<Tile> thread_map_;
  Real* stage_;
};

}  // namespace inlay::kernels
