#pragma once

#include "inlay/collective/gemm/tile.hpp"
#include "inlay/collective/reduce/table.hpp"
#include "inlay/collective/static_dispatch.hpp"
#include "inlay/signals/publish.hpp"
#include "routines/gemm/collective_arguments.hpp"
#include "routines/gemm/gpu/double_output.hpp"
#include "routines/gemm/gpu/skinny/pipeline.hpp"

namespace inlay::kernels {

/// The Reducer (see collective/reduce/reduction.hpp) that adds the teams' split-K partial sums for
/// each element of C, and applies the epilogue.
template <class Result, class Sum>
struct SplitKSkinnyReducer {
  using Element = Sum;
  using Value = Sum;
  static constexpr int inputs = 1;

  Epilogue<Result, Sum> epilogue;
  detail::FastDivmod column_pitch;
  bool symmetric;  ///< Only the upper triangle is computed
  bool hermitian;
  bool has_double_output;  ///< With a float `Result`: `epilogue.c` really points to doubles

  INLAY_FUNCTION static Sum identity() { return {}; }
  INLAY_FUNCTION static void add(Sum& sum, Index, const Sum& other) { sum += other; }
  INLAY_FUNCTION static void join(Sum& sum, const Sum& other) { sum += other; }

  INLAY_FUNCTION void finish(Index element, const Sum& sum) const {
    const int i = static_cast<int>(element) % column_pitch;
    const int j = static_cast<int>(element) / column_pitch;
    if (i >= epilogue.c.rows || (symmetric && i > j)) return;
    dispatch_with_double_output(epilogue, has_double_output, [&](const auto& given) {
      given.dispatch_output_type(0, [&](const auto& typed) {
        typed.store_element(i, j, sum);
        if (symmetric && i < j) typed.store_element(j, i, conjugate_if(hermitian, sum));
      });
    });
  }
};

/// Split-K GEMM for a small C and a long k, as in the inner products of two tall matrices. Each
/// team takes a range of k, and each of its waves one block of C over a part of that range. A
/// reduction over waves and teams follows. Until then, real and imaginary components are separate
/// columns of the operands.
template <class Config>
struct SplitKSkinnyGemm {
  using Element = typename Config::Element;
  using Instruction = typename Config::Instruction;
  using Real = typename Config::Real;
  using Sum = typename Config::Sum;
  using Position = arch::Position;
  static constexpr int side = planning::split_k_block_side;
  static constexpr int component_count = Config::component_count;
  using Block = Accumulator<Instruction, side, side, 1>;

  using Sums = SplitKSkinnyReducer<Element, Sum>;
  using Table = ResultTable<Sums, Config::threads>;

  Strided<const Element> a;  ///< Transposed, so that the row index of both is k
  Strided<const Element> b;
  Sums sums;
  planning::SplitKSkinnyPlan plan;
  SignalTarget signals;
  Sum* partials = nullptr;
  unsigned* counters = nullptr;

  SplitKSkinnyGemm(const Problem& problem, const planning::SplitKSkinnyPlan& skinny_plan)
      : a(problem.a.transposed().as<const Element>()),
        b(problem.b.as<const Element>()),
        sums{make_epilogue<Element, Sum>(problem), skinny_plan.column_pitch, skinny_plan.symmetric,
             a.conjugate != b.conjugate, problem.c.type == Type::f64},
        plan(skinny_plan),
        signals(problem.signal_target()) {}

  template <class Team>
  INLAY_FUNCTION void operator()([[maybe_unused]] const Team& team) const {
    if constexpr (Instruction::compiled) {
      compute_tile(team);
    } else {
      arch::abort_not_compiled();
    }
  }

 private:
  /// A wave's block of C, in real components, and its index along k.
  struct WaveAssignment {
    int wave_k;
    Position origin;
    Position extent;
  };

  /// Blocks are numbered in column-major order over C, or over its upper triangle.
  INLAY_FUNCTION WaveAssignment get_wave_assignment(int wave) const {
    WaveAssignment work{wave / plan.blocks, {}, {}};
    INLAY_NO_UNROLL
    for (int blocks_before = wave % plan.blocks; blocks_before > 0; --blocks_before) {
      work.origin.i += plan.block_m;
      if (work.origin.i >= plan.get_row_count(work.origin.j))
        work.origin = {0, work.origin.j + plan.block_n};
    }
    work.extent = {detail::min(plan.block_m, plan.m - work.origin.i),
                   detail::min(plan.block_n, plan.n - work.origin.j)};
    if (plan.fold > 1) work.extent = {planning::block_rows, planning::block_rows};
    if (work.wave_k >= plan.warps_k) work.extent = {};
    return work;
  }

  template <class Team>
  INLAY_FUNCTION void compute_tile(const Team& team) const {
    const Partition::Place coordinates =
        plan.partition.place(0, wave_uniform(team, team.league_rank()));
    SkinnyPipeline<Config, Team> pipeline(team, plan, coordinates, a.data, b.data, !plan.symmetric);
    const WaveAssignment work =
        get_wave_assignment(wave_uniform(team, thread_index(team) / Instruction::lanes));
    Block block = multiply_panels(team, pipeline, plan.partition.columns(coordinates), work);

    const Table table{sums, plan.table, reinterpret_cast<Sum*>(pipeline.get_scratch()),
                      plan.table.pitch};
    INLAY_UNROLL
    for (int component = 0; component < component_count; ++component) {
      barrier(team);
      write_partials(table, block, work, thread_index(team) % Instruction::lanes, component);
    }
    const int part = static_cast<int>(coordinates.part);
    const auto finish = [&](int e, const Sum& sum) {
      if (!plan.reduces_separately) return sums.finish(e, sum);
      partials[part * plan.table.pitch + e] = sum;
    };
    if (table.combine(team, plan.reduces_separately ? 0 : part, partials, counters, finish))
      publish_tile_at(team, signals, 0);
  }

  template <class Team>
  INLAY_FUNCTION Block multiply_panels(const Team& team, SkinnyPipeline<Config, Team>& pipeline,
                                       Index rows, const WaveAssignment& work) const {
    // Values outside C, or off the block diagonal of packed k slices, are read from valid addresses
    // and never used.
    const int bits = plan.slice_bits;
    const auto get_offset = [&](const planning::PanelMap& map, int first, Position p) {
      const int col =
          detail::min(first + (p.i & ((1 << bits) - 1)), map.cols * component_count - 1);
      // Lanes that read in the same cycle take adjacent rows, which avoids bank conflicts.
      const int row = work.wave_k * plan.fold * Instruction::k +
                      (Config::patch == 1 ? p.j * plan.fold + (p.i >> bits)
                                          : (p.i >> bits) * Instruction::k + p.j);
      return (map.offset + col / component_count * map.col_pitch + row * map.row_pitch) *
                 component_count +
             col % component_count;
    };
    const planning::PanelMap& map_a = plan.panels[0];
    const planning::PanelMap& map_b = plan.panels[plan.symmetric ? 0 : 1];
    const int lane = thread_index(team) % Instruction::lanes;
    int a_offsets[Block::blocks_m * Instruction::a_size];
    int b_offsets[Block::blocks_n];
    INLAY_UNROLL
    for (int v = 0; v < Block::blocks_m * Instruction::a_size; ++v)
      a_offsets[v] = get_offset(map_a, work.origin.i, Config::get_a_position(lane, v));
    INLAY_UNROLL
    for (int v = 0; v < Block::blocks_n; ++v)
      b_offsets[v] = get_offset(map_b, work.origin.j, Config::get_b_position(lane, v));

    Block block;
    const int step_rows = static_cast<int>(plan.partition.tile_n);
    const int stride = plan.warps_k * plan.fold * Instruction::k;
    const int iteration_count =
        plan.iteration_count + (work.wave_k < plan.extra_iterations ? 1 : 0);
    const int a_stride = stride * map_a.row_pitch * component_count;
    const int b_stride = stride * map_b.row_pitch * component_count;
    INLAY_NO_UNROLL
    for (; rows > 0; rows -= step_rows) {
      const Real* x = reinterpret_cast<const Real*>(pipeline.acquire_stage(team));
      const Real* y = x;
      // Otherwise each block shape keeps its own addresses, which spill.
      if constexpr (Config::stages == 1) {
        for (int& offset : a_offsets) arch::keep_in_register(offset);
        for (int& offset : b_offsets) arch::keep_in_register(offset);
      }
      dispatch_extent<Shape<planning::block_rows, Instruction::n>, Shape<side, side>>(
          work.extent, [&](auto height, auto width) {
            // Small blocks are unrolled, so that scratch reads run ahead of their multiplies.
            constexpr int unroll = height * width > 256 ? 1 : Instruction::k == 1 ? 2 : 4;
            const auto multiply_step = [&] {
              Config::template multiply_add<decltype(height)::value, decltype(width)::value, Team>(
                  block, [&](int v) { return x[a_offsets[v]]; },
                  [&](int v) { return y[b_offsets[v]]; });
              x += a_stride;
              y += b_stride;
            };
            int remaining = iteration_count;
            INLAY_NO_UNROLL
            for (; unroll > 1 && remaining >= unroll; remaining -= unroll) {
              INLAY_UNROLL
              for (int t = 0; t < unroll; ++t) multiply_step();
            }
            INLAY_NO_UNROLL
            for (; remaining > 0; --remaining) multiply_step();
          });
    }
    return block;
  }

  /// The table has a row for each wave of a block and each packed k slice. The products of A's real
  /// component initialize it, and those of the imaginary component are then added.
  INLAY_FUNCTION void write_partials(const Table& table, Block& block, const WaveAssignment& work,
                                     int lane, int component) const {
    using RealSum = RealOf<Sum>;
    const Position first = Instruction::c_lane(lane);
    if (first.i % component_count != component) return;

    // A value is valid if its row and its column are inside C and in the same k slice.
    struct TableIndex {
      int slice;
      int offset;
    };
    const int bits = plan.slice_bits;
    const auto map_row = [&](int p) {
      const int i = work.origin.i + (p & ((1 << bits) - 1));
      const int offset =
          (work.wave_k * plan.fold + (p >> bits)) * plan.table.pitch + i / component_count;
      return TableIndex{i < plan.m && p < work.extent.i ? p >> bits : -1, offset * component_count};
    };
    const auto map_column = [&](int p) {
      const int j = work.origin.j + (p & ((1 << bits) - 1));
      return TableIndex{j < plan.n ? p >> bits : -2,
                        j / component_count * plan.column_pitch * component_count +
                            (component ^ p % component_count)};
    };
    const bool negates[] = {component == 1 && a.conjugate,
                            (component == 1 && !a.conjugate) != b.conjugate};

    INLAY_UNROLL
    for (int v = 0; v < Block::size; ++v) {
      if (Block::get_position(v / Instruction::c_size * Instruction::c_size).j >= work.extent.j)
        break;
      const Position p = first + Block::get_position(v);
      if (map_row(p.i).slice != map_column(p.j).slice) continue;
      RealSum& entry =
          reinterpret_cast<RealSum*>(table.values)[map_row(p.i).offset + map_column(p.j).offset];
      const RealSum value = negate_if(
          component_count == 2 && (p.j % 2 == 0 ? negates[0] : negates[1]), block.get_value(v));
      entry = component == 0 ? value : entry + value;
    }
  }
};

}  // namespace inlay::kernels
