#pragma once

#include "inlay/arch/wave_barrier.hpp"
#include "inlay/collective/gemm/accumulator.hpp"
#include "routines/triangular/gpu/register_columns.hpp"

namespace inlay::triangular {

/// One wave's strip of b: the rows of one matrix instruction by `Cols` columns, in GEMM's
/// accumulators. The blocks to the left of the diagonal take matrix instructions, and the strip's
/// own triangle takes a lane for each column. No product involves a zero of the other triangle, so
/// an infinity reaches only the rows that depend on it.
template <class T, class Instruction, int Cols>
class WaveStrip {
  using Number = kernels::Number<T>;
  static constexpr int component_count = Number::component_count;
  using Accumulator = kernels::Accumulator<Instruction, Instruction::m, Cols, component_count>;
  using Sum = typename Accumulator::Value;
  static constexpr int k_block_count = Instruction::m / Instruction::k;

  /// The padding keeps the four k values of a fragment in different banks.
  static constexpr int pitch = Cols + 4;

 public:
  static constexpr int rows = Instruction::m;
  using Block = DiagonalBlock<T, rows>;

  /// A strip in scratch, where it changes layout and where other waves read it.
  struct Buffer {
    T values[rows * pitch];
  };

  /// A lane's part of one square block of a.
  struct Factors {
    T values[k_block_count][Instruction::a_size];
  };

  /// Reads consecutive square blocks of a strip of a, directly into registers: no other wave of the
  /// team needs them.
  class FactorReader {
   public:
    /// Lanes beyond the last row of `a` read that row.
    INLAY_FUNCTION FactorReader(const Strided<const T>& a, int first_row, int lane)
        : step_(Instruction::k * a.col_stride) {
      INLAY_UNROLL
      for (int e = 0; e < Instruction::a_size; ++e) {
        const arch::Position p = Instruction::a_lane(lane) + Instruction::a_element(e);
        sources_[e] = &a(detail::min(first_row + p.i, static_cast<int>(a.rows) - 1), p.j);
      }
    }

    INLAY_FUNCTION void read_next(Factors& factors) {
      INLAY_UNROLL
      for (int e = 0; e < k_block_count * Instruction::a_size; ++e) {
        const T*& source = sources_[e % Instruction::a_size];
        factors.values[e / Instruction::a_size][e % Instruction::a_size] = *source;
        source += step_;
      }
    }

   private:
    const T* sources_[Instruction::a_size];
    Index step_;
  };

  INLAY_FUNCTION explicit WaveStrip(int lane) : lane_(lane) {}

  /// Leaves the sums outside `strip` as they are.
  INLAY_FUNCTION void load(const Strided<T>& strip) {
    visit(strip, [&](int v, const T& element) { set_sum(v, kernels::convert<Sum>(element)); });
  }

  INLAY_FUNCTION void store(const Strided<T>& strip) {
    visit(strip, [&](int v, T& element) { element = kernels::convert<T>(sums_.get_value(v)); });
  }

  INLAY_FUNCTION void copy_to_buffer(const Strided<T>& strip, Buffer& buffer) const {
    T values[Accumulator::size] = {};
    visit(strip, [&](int v, const T& element) { values[v] = element; });
    for_each_index([&](int v) { get_element(buffer, v) = values[v]; });
  }

  INLAY_FUNCTION void copy_from_buffer(Buffer& buffer, const Strided<T>& strip) const {
    T values[Accumulator::size];
    for_each_index([&](int v) { values[v] = get_element(buffer, v); });
    visit(strip, [&](int v, T& element) { element = values[v]; });
  }

  INLAY_FUNCTION void scale(const T& factor) {
    for_each_index(
        [&](int v) { set_sum(v, multiply(sums_.get_value(v), kernels::convert<Sum>(factor))); });
  }

  INLAY_FUNCTION void negate() {
    INLAY_UNROLL
    for (int r = 0; r < component_count * Accumulator::size; ++r) {
      sums_.get_register(r) = kernels::negate_if(true, sums_.get_register(r));
    }
  }

  /// Adds the product of a block of a and an earlier strip.
  template <class Team>
  INLAY_FUNCTION void add_product(const Team& team, const Factors& factors, bool is_conjugate,
                                  const Buffer& x) {
    static_assert(Instruction::b_size == 1);
    const arch::Position p = Instruction::b_lane(lane_);
    const T* const first = x.values + p.j * pitch + p.i;
    INLAY_UNROLL
    for (int k_block = 0; k_block < k_block_count; ++k_block) {
      typename Accumulator::Fragments fragments;
      INLAY_UNROLL
      for (int e = 0; e < Instruction::a_size; ++e) {
        const T value = kernels::conjugate_if(is_conjugate, factors.values[k_block][e]);
        INLAY_UNROLL
        for (int c = 0; c < component_count; ++c)
          fragments.a[c][0][e] = Number::get_component(value, c);
      }
      INLAY_UNROLL
      for (int block = 0; block < Accumulator::blocks_n; ++block) {
        const T value = first[k_block * Instruction::k * pitch + block * Instruction::n];
        INLAY_UNROLL
        for (int c = 0; c < component_count; ++c)
          fragments.b[c][block][0] = Number::get_component(value, c);
      }
      sums_.multiply_add(team, fragments);
    }
  }

  /// Leaves in `buffer` the solution for the sums, which are the negated right-hand sides.
  template <class Team>
  INLAY_FUNCTION void solve_triangle(const Team& team, const Block& block, Buffer& buffer,
                                     bool is_unit, bool is_scaled) {
    for_each_index(
        [&](int v) { get_element(buffer, v) = kernels::convert<T>(sums_.get_value(v)); });
    arch::wave_barrier(team);
    update_column(buffer, [&](Column& x) { x.solve_panels(block, is_unit, is_scaled); });
  }

  /// Adds the product of the triangle and `buffer`, which it overwrites.
  template <class Team>
  INLAY_FUNCTION void add_triangle(const Team& team, const Block& block, Buffer& buffer,
                                   bool is_unit) {
    update_column(buffer, [&](Column& x) { x.multiply_panels(block, is_unit); });
    arch::wave_barrier(team);
    for_each_index([&](int v) {
      set_sum(v, sums_.get_value(v) + kernels::convert<Sum>(get_element(buffer, v)));
    });
  }

 private:
  using Column = RegisterColumns<T, rows, 1>;

  template <class Action>
  INLAY_FUNCTION static void for_each_index(const Action& action) {
    INLAY_UNROLL
    for (int v = 0; v < Accumulator::size; ++v) action(v);
  }

  INLAY_FUNCTION void set_sum(int v, const Sum& value) {
    INLAY_UNROLL
    for (int c = 0; c < component_count; ++c) {
      sums_.get_register(v + c * Accumulator::size) = kernels::Number<Sum>::get_component(value, c);
    }
  }

  /// The element that corresponds to this lane's sum `v`.
  INLAY_FUNCTION T& get_element(Buffer& buffer, int v) const {
    const arch::Position origin = Instruction::c_lane(lane_), p = Accumulator::get_position(v);
    return (buffer.values + origin.i * pitch + origin.j)[p.i * pitch + p.j];
  }

  /// Calls `action(v, element)` for this lane's sums that are inside `strip`.
  template <class Action>
  INLAY_FUNCTION void visit(const Strided<T>& strip, const Action& action) const {
    const arch::Position origin = Instruction::c_lane(lane_);
    const int row_count = static_cast<int>(strip.rows) - origin.i;
    int col_count = static_cast<int>(strip.cols) - origin.j;
    T* first = strip.data + origin.i * strip.row_stride + origin.j * strip.col_stride;
    // Otherwise the addresses and predicates of one visit stay live until the next, and spill.
    arch::keep_in_register(first);
    arch::keep_in_register(col_count);
    for_each_index([&](int v) {
      const arch::Position p = Accumulator::get_position(v);
      T* const element = first + (p.j * strip.col_stride + p.i * strip.row_stride);
      if (p.i < row_count && p.j < col_count) action(v, *element);
    });
  }

  template <class Update>
  INLAY_FUNCTION void update_column(Buffer& buffer, const Update& update) const {
    if (lane_ >= Cols) return;
    Column x;
    INLAY_UNROLL
    for (int i = 0; i < rows; ++i) x.values[i][0] = buffer.values[i * pitch + lane_];
    update(x);
    INLAY_UNROLL
    for (int i = 0; i < rows; ++i) buffer.values[i * pitch + lane_] = x.values[i][0];
  }

  int lane_;
  Accumulator sums_;
};

}  // namespace inlay::triangular
