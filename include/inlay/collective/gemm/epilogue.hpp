#pragma once

#include <concepts>

#include "inlay/arch/instruction.hpp"
#include "inlay/arch/intrinsics.hpp"
#include "inlay/collective/gemm/accumulator.hpp"
#include "inlay/collective/gemm/linear_combination.hpp"
#include "inlay/collective/gemm/tile.hpp"

namespace inlay::kernels {

/// What a kernel requires of an epilogue. Every thread of the team calls both functions. `offset`
/// is that of the batch item in C, in elements.
template <class E, class Tile, class Team>
concept EpilogueLike =
    requires(const E& epilogue, const Team& team, const ThreadMap<Tile>& map,
             AccumulatorOf<Tile>& accumulator, const TileRange& tile, Index offset) {
      epilogue.prefetch_tile(team, map, tile, offset);
      epilogue.store_tile(accumulator, map, tile, offset);
    };

/// `functor(value, i, j)` returns what to store in C(i, j). It is called once for each element,
/// and never outside C.
template <class F, class Sum>
concept EpilogueFunctor = requires(const F& functor, const Sum& value, Index index) {
  { functor(value, index, index) } -> std::convertible_to<Sum>;
};

struct IdentityFunctor {
  template <class Sum>
  INLAY_FUNCTION Sum operator()(const Sum& value, Index /*i*/, Index /*j*/) const {
    return value;
  }
};

/// C(i, j) = functor(alpha sum + beta C(i, j), i, j), computed in the type `Sum` and rounded once.
/// C is not read if beta is 0.
template <class Element, class Sum, EpilogueFunctor<Sum> Functor = IdentityFunctor>
struct Epilogue {
  static constexpr bool is_fused = !std::same_as<Functor, IdentityFunctor>;

  Strided<Element> c;
  LinearCombination<Sum> scaling;
  bool reads_c;
  bool c_is_float = false;  ///< With a 16-bit `Element`: `c` really points to floats

  /// Part::lower or Part::upper restricts `store_tile` and `store_fragment` to that triangle. A
  /// 16-bit `Element` ignores it.
  Part part = Part::full;
  Functor functor;

  INLAY_FUNCTION Epilogue(const Strided<Element>& output, const Sum& alpha, const Sum& beta,
                          const Functor& fused = {})
      : c(output), scaling{alpha, beta}, reads_c(beta != Sum{}), functor(fused) {}

  /// `other` with C reinterpreted as `Element` and advanced by `offset` elements.
  template <class Other>
  INLAY_FUNCTION Epilogue(const Epilogue<Other, Sum, Functor>& other, Index offset)
      : c{reinterpret_cast<Element*>(other.c.data) + offset, other.c.rows, other.c.cols,
          other.c.row_stride, other.c.col_stride},
        scaling(other.scaling),
        reads_c(other.reads_c),
        c_is_float(other.c_is_float),
        part(sizeof(Other) == 2 ? Part::full : other.part),
        functor(other.functor) {}

  /// Prefetches the team's tile of C into L2, if it will be read.
  template <class Team, class Tile>
  INLAY_FUNCTION void prefetch_tile(const Team& team, const ThreadMap<Tile>& /*map*/,
                                    const TileRange& tile, Index offset = 0) const {
    const Index row = Index{tile.tile_row} * Tile::m;
    const Index col = Index{tile.tile_col} * Tile::n;
    dispatch_output_type(offset, [&](const auto& typed) {
      typed.template prefetch_block<Tile::m, Tile::n, Tile::threads>(team, row, col);
    });
  }

  /// Stores this thread's elements of `tile`, predicated on the extents of C.
  template <class Tile>
  INLAY_FUNCTION void store_tile(AccumulatorOf<Tile>& accumulator, const ThreadMap<Tile>& map,
                                 const TileRange& tile, Index offset = 0) const {
    const Index row = Index{tile.tile_row} * Tile::m;
    const Index col = Index{tile.tile_col} * Tile::n;
    const arch::Position first = Tile::Instruction::c_lane(map.lane);
    dispatch_output_type(offset, [&](const auto& typed) {
      typed.template store_fragment<Tile::wave_m, Tile::wave_n>(
          row + map.wave_origin.i, col + map.wave_origin.j, accumulator, [first](int v) {
            return LayoutOf<Tile>::map_position(first, AccumulatorOf<Tile>::get_position(v));
          });
    });
  }

  /// Calls `action` with the epilogue for the run-time type of C, advanced by `offset` elements.
  /// The functions below ignore `c_is_float`, so call them on that epilogue.
  template <class Action>
  INLAY_FUNCTION void dispatch_output_type(Index offset, const Action& action) const {
    if constexpr (sizeof(Element) == 2) {
      if (c_is_float) return action(Epilogue<float, Sum, Functor>(*this, offset));
    }
    action(Epilogue(*this, offset));
  }

  /// The new element of C, for kernels that address C themselves and track no indices. `source` is
  /// the old element, or zero if C is not read.
  INLAY_FUNCTION Element operator()(const Sum& sum, const Element& source) const {
    static_assert(!is_fused, "inlay::Epilogue: a functor needs indices; call store_element");
    return convert<Element>(scaling(sum, convert<Sum>(source)));
  }

  INLAY_FUNCTION Element operator()(const Sum& sum) const {
    static_assert(!is_fused, "inlay::Epilogue: a functor needs indices; call store_element");
    return convert<Element>(scaling(sum));
  }

  INLAY_FUNCTION void store_element(Index i, Index j, const Sum& sum) const {
    c(i, j) = apply_functor(scaling(sum, convert<Sum>(reads_c ? c(i, j) : Element{})), i, j);
  }

  template <int Height, int Width, int Threads, class Team>
  INLAY_FUNCTION void prefetch_block(const Team& team, Index row, Index col) const {
    if (!reads_c) return;
    constexpr int line_size = 128 / sizeof(Element);
    constexpr int line_count = detail::ceil_div(Height, line_size);
    for (int e = team.team_rank(); e < line_count * Width; e += Threads) {
      const Index i = row + e % line_count * line_size;
      const Index j = col + e / line_count;
      if (i < c.rows && j < c.cols) arch::prefetch(&c(i, j));
    }
  }

  /// Stores those of a lane's values that lie inside `part` of C. `fragment.get_value(v)` belongs
  /// at `get_position(v)` in the `Height` x `Width` block that starts at (row, col).
  template <int Height, int Width, class Fragment, class GetPosition>
  INLAY_FUNCTION void store_fragment(Index row, Index col, Fragment& fragment,
                                     const GetPosition& get_position) const {
    const Strided<Element> block = c.block(row, col, Height, Width);
    const auto finalize = [&](int v, const Sum& value) {
      return apply_functor(value, row + get_position(v).i, col + get_position(v).j);
    };
    const DiagonalRange diagonals = get_diagonals<Height, Width>(row - col);
    // With a short k the epilogue dominates the run time, so a full column-major block has a fast
    // path without predicates and with constant offsets down a column.
    if (block.rows == Height && block.cols == Width && c.row_stride == 1 &&
        diagonals.contains(Height - 1) && diagonals.contains(1 - Width)) {
      store_values(fragment, finalize, [&](int v, const auto& access) {
        const arch::Position p = get_position(v);
        access((block.data + p.j * c.col_stride)[p.i]);
      });
    } else if (block.rows > 0 && block.cols > 0) {
      store_values(fragment, finalize, [&](int v, const auto& access) {
        const arch::Position p = get_position(v);
        if (p.i < static_cast<int>(block.rows) && p.j < static_cast<int>(block.cols) &&
            diagonals.contains(p.i - p.j)) {
          access(block(p.i, p.j));
        }
      });
    }
  }

 private:
  /// The values of i - j that a block stores, for i and j relative to its origin. It is a window so
  /// much wider than a block that only one of its ends matters, and one comparison tests it.
  struct DiagonalRange {
    static constexpr int size = 1 << 30;
    int first;

    INLAY_FUNCTION bool contains(int diagonal) const {
      return sizeof(Element) == 2 || static_cast<unsigned>(diagonal - first) <= size;
    }
  };

  /// `offset` is the row of the block's origin minus its column.
  template <int Height, int Width>
  INLAY_FUNCTION DiagonalRange get_diagonals(Index offset) const {
    const auto main_diagonal =
        static_cast<int>(detail::max<Index>(-Width, detail::min<Index>(-offset, Height)));
    return {part == Part::lower   ? main_diagonal
            : part == Part::upper ? main_diagonal - DiagonalRange::size
                                  : -Width};
  }

  INLAY_FUNCTION Element apply_functor(const Sum& value, Index i, Index j) const {
    return convert<Element, Sum>(functor(value, i, j));
  }

  template <class Fragment, class Finalize, class Visit>
  INLAY_FUNCTION void store_values(Fragment& fragment, const Finalize& finalize,
                                   const Visit& visit) const {
    if (!reads_c) {
      INLAY_UNROLL
      for (int v = 0; v < Fragment::size; ++v) {
        visit(v, [&](Element& element) { element = finalize(v, scaling(fragment.get_value(v))); });
      }
      return;
    }
    // The compiler cannot hoist a load of C above a store that may alias it, so loads are batched.
    constexpr int batch = 128 / sizeof(Sum);
    INLAY_UNROLL
    for (int first = 0; first < Fragment::size; first += batch) {
      Element sources[batch] = {};
      INLAY_UNROLL
      for (int u = 0; u < batch; ++u) {
        const int v = first + u;
        if (v < Fragment::size) visit(v, [&](Element& element) { sources[u] = element; });
      }
      INLAY_UNROLL
      for (int u = 0; u < batch; ++u) {
        const int v = first + u;
        if (v >= Fragment::size) break;
        visit(v, [&](Element& element) {
          element = finalize(v, scaling(fragment.get_value(v), convert<Sum>(sources[u])));
        });
      }
    }
  }
};

}  // namespace inlay::kernels
