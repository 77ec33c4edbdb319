#pragma once

#include "inlay/collective/gemm/accumulator.hpp"
#include "inlay/team/barrier.hpp"
#include "inlay/team/wave.hpp"
#include "routines/orthogonalize/gpu/plan.hpp"
#include "routines/orthogonalize/gpu/tile.hpp"

namespace inlay::orthogonalization {

/// A team's part of one pass, for a panel of up to `Width` real columns. A tile is loaded once, and
/// both the update and the products read it from scratch. Another resident team hides the loads:
/// two stages of half the size are slower, because a tile has a fixed cost.
template <class Team, class Real, class Instruction, int Width>
class TeamPass {
  using Input = typename Instruction::Input;
  using Accumulator = kernels::Accumulator<Instruction, wave_block, Width, 1>;
  using Fragments = typename Accumulator::Fragments;
  static_assert(Instruction::b_size == 1);

  static constexpr int wave_count = team_size / Instruction::lanes;
  static constexpr int blocks_per_wave = max_tile_columns / wave_block / wave_count;

  /// The inner products of a lane, over all the team's tiles.
  struct Sums {
    double values[blocks_per_wave][Accumulator::size] = {};
  };

 public:
  INLAY_FUNCTION TeamPass(const Team& team, const Panel<Real>& panel, const GpuPlan& plan,
                          const IterationArrays& arrays, char* scratch)
      : team_(team),
        panel_(panel),
        plan_(plan),
        arrays_(arrays),
        triangle_(reinterpret_cast<Real*>(scratch)),
        coefficients_(reinterpret_cast<Input*>(scratch + plan.coefficient_offset)),
        tile_{reinterpret_cast<Real*>(scratch + plan.tile_offset), plan.row_pitch,
              plan.column_pitch},
        lane_(thread_index(team) % Instruction::lanes),
        wave_(wave_uniform(team, thread_index(team) / Instruction::lanes)),
        depth_(panel.get_depth()),
        width_(panel.get_width()),
        chunk_columns_(detail::min(depth_, plan.chunk_columns)) {}

  INLAY_FUNCTION void run(const PassPart& work) const {
    const auto [pass, control, first_row, end_row, products] = work;
    const bool multiplies = control.computes_products(pass);
    const bool projects = control.subtracts_projection != 0;
    if (pass > 0) load_triangle();
    if (!multiplies && !projects) {
      barrier(team_);
      return solve_and_store(pass, control.replaced_columns, first_row, end_row - first_row, false);
    }
    const int chunk_count = depth_ == 0 ? 1 : detail::ceil_div(depth_, chunk_columns_);
    const auto tile_count =
        static_cast<int>(detail::ceil_div(end_row - first_row, plan_.tile_rows));

    // The sweep for chunk 0 includes the update, which ends with that chunk in scratch.
    for (int sweep = 0; sweep < (multiplies ? chunk_count : 1); ++sweep) {
      const bool updates = pass > 0 && sweep == 0;
      const int column_count = get_column_count(sweep) + (sweep == 0 ? width_ : 0);
      const int last_chunk = updates && projects ? chunk_count - 1 : sweep;
      Sums sums;
      for (int t = 0; t < tile_count; ++t) {
        const Index row =
            first_row + Index{work.is_reversed() ? tile_count - 1 - t : t} * plan_.tile_rows;
        const auto row_count = static_cast<int>(detail::min<Index>(plan_.tile_rows, end_row - row));
        for (int chunk = last_chunk; chunk >= sweep; --chunk) {
          barrier(team_);
          load_tile(row, row_count, chunk, chunk == last_chunk);
          if (updates && projects && (t == 0 || chunk_count > 1)) load_coefficients(chunk);
          wait_for_loads(team_);
          barrier(team_);
          if (updates && projects) add_projection(row_count, get_column_count(chunk));
        }
        if (updates) {
          barrier(team_);
          solve_and_store(pass, control.replaced_columns, row, row_count, true);
          if (multiplies) barrier(team_);
        }
        if (multiplies) add_products(sums, row_count, column_count);
      }
      if (multiplies) store_products(sums, sweep, column_count, products);
    }
  }

 private:
  INLAY_FUNCTION int get_column_count(int chunk) const {
    return detail::min(chunk_columns_, depth_ - chunk * chunk_columns_);
  }

  /// With zeros beyond the panel.
  INLAY_FUNCTION void load_triangle() const {
    static_assert(team_size == max_width * max_width);
    const int e = thread_index(team_);
    const bool exists = e / max_width < width_ && e % max_width < width_;
    triangle_[e] = exists ? static_cast<Real>(arrays_.iteration->triangle[e]) : Real();
  }

  /// With zeros up to a multiple of the instruction's depth.
  INLAY_FUNCTION void load_coefficients(int chunk) const {
    const int count = get_column_count(chunk);
    const double* const source = arrays_.coefficients + chunk * chunk_columns_ * width_;
    for (int e = thread_index(team_); e < detail::round_up(count, Instruction::k) * width_;
         e += team_size) {
      coefficients_[e % width_ * plan_.coefficient_pitch + e / width_] =
          e < count * width_ ? static_cast<Input>(source[e]) : Input();
    }
  }

  /// A chunk has columns of the basis, of the earlier panels, or of both.
  INLAY_FUNCTION void load_tile(Index row, int row_count, int chunk, bool loads_panel) const {
    const int shift = panel_.complex_shift;
    const auto basis_count = static_cast<int>(panel_.basis.cols);
    const int first = chunk * chunk_columns_ >> shift;
    const int end = first + (get_column_count(chunk) >> shift);
    const int split = detail::min(detail::max(basis_count, first), end);
    INLAY_NO_UNROLL
    for (int part = 0; part < (loads_panel ? 3 : 2); ++part) {
      const int count = part == 0 ? split - first : part == 1 ? end - split : panel_.column_count;
      if (count == 0) continue;
      const Strided<Real> block =
          part == 0 ? panel_.basis.block(row, first, row_count, count)
                    : panel_.x.block(row, part == 1 ? split - basis_count : panel_.first_column,
                                     row_count, count);
      const int column = part == 0 ? 0 : part == 1 ? (split - first) << shift : chunk_columns_;
      load_block(team_, block, shift, tile_.from_column(column),
                 detail::round_up(row_count, wave_block));
    }
  }

  /// Of element `e` of the lane's fragments of A, in a block.
  INLAY_FUNCTION arch::Position get_a_position(int e) const {
    return Instruction::a_lane(lane_) + Instruction::a_element(e % Instruction::a_size) +
           arch::Position{e / Instruction::a_size * Instruction::m, 0};
  }

  /// Of the lane's fragment `n` of B. Columns beyond the panel repeat its last, and are ignored.
  INLAY_FUNCTION arch::Position get_b_position(int n) const {
    const arch::Position position = Instruction::b_lane(lane_);
    return {detail::min(position.i + n * Instruction::n, width_ - 1), position.j};
  }

  static constexpr int a_count = Accumulator::blocks_m * Instruction::a_size;

  /// Multiplies the elements at `offset` from each of the lane's addresses.
  template <class B>
  INLAY_FUNCTION void multiply_add(Accumulator& accumulator, const Real* const (&a)[a_count],
                                   int a_offset, bool is_a_valid,
                                   const B* const (&b)[Accumulator::blocks_n], int b_offset) const {
    Fragments fragments;
    INLAY_UNROLL
    for (int e = 0; e < a_count; ++e) {
      fragments.a[0][e / Instruction::a_size][e % Instruction::a_size] =
          is_a_valid ? a[e][a_offset] : Real();
    }
    INLAY_UNROLL
    for (int n = 0; n < Accumulator::blocks_n; ++n) fragments.b[0][n][0] = b[n][b_offset];
    accumulator.multiply_add(team_, fragments);
  }

  INLAY_FUNCTION void add_projection(int row_count, int column_count) const {
    const ScratchTile<Real> x = tile_.from_column(chunk_columns_);
    const Input* b[Accumulator::blocks_n];
    INLAY_UNROLL
    for (int n = 0; n < Accumulator::blocks_n; ++n) {
      b[n] = coefficients_ + get_b_position(n).i * plan_.coefficient_pitch + get_b_position(n).j;
    }
    for (int row = wave_ * wave_block; row < row_count; row += wave_count * wave_block) {
      const Real* a[a_count];
      INLAY_UNROLL
      for (int e = 0; e < a_count; ++e)
        a[e] = &tile_(row + get_a_position(e).i, get_a_position(e).j);
      Accumulator accumulator;
      int l = 0;
      for (; l + 4 * Instruction::k <= column_count; l += 4 * Instruction::k) {
        INLAY_UNROLL
        for (int step = 0; step < 4; ++step) {
          const int column = l + step * Instruction::k;
          multiply_add(accumulator, a, column * tile_.column_pitch, true, b, column);
        }
      }
      INLAY_NO_UNROLL
      for (; l < column_count; l += Instruction::k) {
        multiply_add(accumulator, a, l * tile_.column_pitch, l + get_a_position(0).j < column_count,
                     b, l);
      }
      INLAY_UNROLL
      for (int v = 0; v < Accumulator::size; ++v) {
        const arch::Position at = Instruction::c_lane(lane_) + Accumulator::get_position(v);
        if (at.j >= width_) continue;
        Real& element = x(row + at.i, at.j);
        element = static_cast<Real>(element + accumulator.get_register(v));
      }
    }
  }

  /// Substitution keeps the residual small however ill-conditioned the triangle is.
  template <int Order>
  INLAY_FUNCTION void solve_row(const Real* source, Index source_stride, int source_shift,
                                int shift, Real* destination, Real* copy) const {
    const auto get_offset = [](int j, Index stride, int shift) {
      return (j >> shift) * stride + (j & shift);
    };
    Real values[Order];
    INLAY_UNROLL
    for (int j = 0; j < Order; ++j) {
      values[j] = j < width_ ? source[get_offset(j, source_stride, source_shift)] : Real();
    }
    INLAY_UNROLL
    for (int i = 0; i < Order; ++i) {
      values[i] *= triangle_[i * max_width + i];
      // Otherwise the arithmetic sinks to the conditional stores, and the whole triangle stays
      // live.
      using Bits = std::conditional_t<sizeof(Real) == 4, int, std::int64_t>;
      auto bits = static_cast<int>(detail::bit_cast<Bits>(values[i]));
      arch::keep_in_register(bits);
      INLAY_UNROLL
      for (int j = i + 1; j < Order; ++j) {
        values[j] = std::fma(-values[i], triangle_[i * max_width + j], values[j]);
      }
    }
    INLAY_UNROLL
    for (int j = 0; j < Order; ++j) {
      if (j >= width_) continue;
      destination[get_offset(j, panel_.x.col_stride, shift)] = values[j];
      if (copy != nullptr) copy[j * plan_.column_pitch] = values[j];
    }
  }

  /// Takes the rows from the tile and updates it too, or else works in global memory.
  INLAY_FUNCTION void solve_and_store(int pass, unsigned replaced_columns, Index first_row,
                                      Index row_count, bool has_tile) const {
    int shift = panel_.complex_shift;
    const Index stride = has_tile ? plan_.column_pitch : panel_.x.col_stride;
    INLAY_NO_UNROLL
    for (Index row = thread_index(team_); row < row_count; row += team_size) {
      // On RDNA the hoisted offsets of all columns would exhaust the scalar registers.
      if constexpr (Instruction::k == 1) arch::keep_in_register(shift);
      Real* const destination = &panel_.x(first_row + row, panel_.first_column);
      Real* const copy = has_tile ? &tile_(static_cast<int>(row), chunk_columns_) : nullptr;
      const Real* const source = has_tile ? copy : destination;
      if (width_ == 1) {
        solve_row<1>(source, stride, 0, shift, destination, copy);
      } else {
        solve_row<Width>(source, stride, has_tile ? 0 : shift, shift, destination, copy);
      }
      // A pass that replaces columns also multiplies, so it has a tile.
      INLAY_NO_UNROLL
      for (int j = 0; has_tile && replaced_columns >> j != 0; ++j) {
        if ((replaced_columns >> j & 1) == 0) continue;
        copy[j * plan_.column_pitch] =
            destination[(j >> shift) * panel_.x.col_stride + (j & shift)] =
                panel_.make_random_value(first_row + row, j, pass);
      }
    }
  }

  /// How many waves take different blocks of columns. The others take other rows of the same.
  INLAY_FUNCTION static int get_group_size(int column_count) {
    int size = 1;
    while (size < wave_count && size * wave_block < column_count) size *= 2;
    return size;
  }

  INLAY_FUNCTION void add_products(Sums& sums, int row_count, int column_count) const {
    constexpr int row_step = 4 * Instruction::k;
    const int group_size = get_group_size(column_count);
    const int first_row = wave_ / group_size * row_step,
              stride = wave_count / group_size * row_step;
    const Real* b[Accumulator::blocks_n];
    INLAY_UNROLL
    for (int n = 0; n < Accumulator::blocks_n; ++n) {
      b[n] = &tile_(get_b_position(n).j, chunk_columns_ + get_b_position(n).i);
    }
    INLAY_UNROLL
    for (int block = 0; block < blocks_per_wave; ++block) {
      const int first_column = (wave_ % group_size + block * wave_count) * wave_block;
      if (first_column >= column_count) break;
      const Real* a[a_count];
      INLAY_UNROLL
      for (int e = 0; e < a_count; ++e) {
        a[e] = &tile_(get_a_position(e).j,
                      detail::min(first_column + get_a_position(e).i, column_count - 1));
      }
      Accumulator accumulator;
      for (int row = first_row; row < row_count; row += stride) {
        INLAY_UNROLL
        for (int step = 0; step < row_step; step += Instruction::k) {
          const int offset = (row + step) * tile_.row_pitch;
          multiply_add(accumulator, a, offset, true, b, offset);
        }
      }
      INLAY_UNROLL
      for (int v = 0; v < Accumulator::size; ++v)
        sums.values[block][v] += accumulator.get_register(v);
    }
  }

  /// Waves that share columns add their sums through the tile.
  INLAY_FUNCTION void store_products(const Sums& sums, int chunk, int column_count,
                                     double* products) const {
    const int group_size = get_group_size(column_count), group_count = wave_count / group_size;
    const int chunk_size = get_column_count(chunk) * width_, count = column_count * width_;
    const auto store = [&](int e, double sum) {
      products[e < chunk_size ? chunk * chunk_columns_ * width_ + e
                              : depth_ * width_ + e - chunk_size] = sum;
    };
    auto* const partials = reinterpret_cast<double*>(tile_.data);
    barrier(team_);
    INLAY_UNROLL
    for (int e = 0; e < blocks_per_wave * Accumulator::size; ++e) {
      const int block = e / Accumulator::size, v = e % Accumulator::size;
      const arch::Position at = Instruction::c_lane(lane_) + Accumulator::get_position(v);
      const int column = (wave_ % group_size + block * wave_count) * wave_block + at.i;
      if (column >= column_count || at.j >= width_) continue;
      if (group_count == 1) {
        store(column * width_ + at.j, sums.values[block][v]);
      } else {
        partials[wave_ / group_size * count + column * width_ + at.j] = sums.values[block][v];
      }
    }
    if (group_count == 1) return;
    barrier(team_);
    for (int e = thread_index(team_); e < count; e += team_size) {
      double sum = 0;
      for (int group = 0; group < group_count; ++group) sum += partials[group * count + e];
      store(e, sum);
    }
  }

  const Team& team_;
  const Panel<Real>& panel_;
  const GpuPlan& plan_;
  const IterationArrays& arrays_;
  Real* triangle_;
  Input* coefficients_;
  ScratchTile<Real> tile_;
  int lane_, wave_, depth_, width_, chunk_columns_;
};

/// TeamPass, in the form that the kernel takes.
template <class Real, class Instruction, int Width>
struct BlockPass {
  static constexpr bool is_compiled = Instruction::compiled, takes_complex = true;

  template <class Team>
  INLAY_FUNCTION static void run(const Team& team, const Panel<Real>& panel, const GpuPlan& plan,
                                 const IterationArrays& arrays, char* scratch,
                                 const PassPart& work) {
    TeamPass<Team, Real, Instruction, Width>(team, panel, plan, arrays, scratch).run(work);
  }
};

}  // namespace inlay::orthogonalization
