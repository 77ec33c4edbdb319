#pragma once

#include "inlay/arch/intrinsics.hpp"
#include "inlay/matrix.hpp"
#include "inlay/team/index.hpp"

namespace inlay::orthogonalization {

inline constexpr int team_size = 256;

/// A wave multiplies blocks of this many rows or columns of a tile.
inline constexpr int wave_block = 16;

/// Some rows of real columns of Z, in scratch.
template <class Real>
struct ScratchTile {
  Real* data;
  int row_pitch, column_pitch;

  INLAY_FUNCTION Real& operator()(int row, int column) const {
    return data[row * row_pitch + column * column_pitch];
  }

  INLAY_FUNCTION ScratchTile from_column(int column) const {
    return {&(*this)(0, column), row_pitch, column_pitch};
  }
};

/// Copies `count` elements at constant steps, of which the first `valid_count` exist and the others
/// become zero. A complex element's second part goes to `target + imaginary_offset`.
template <class Team, bool IsComplex, class Real>
INLAY_FUNCTION void load_elements(const Real* source, Index source_step, Real* target,
                                  int target_step, int imaginary_offset, int count,
                                  int valid_count) {
  constexpr int parts = IsComplex ? 2 : 1;
  constexpr int batch_size = arch::Of<Team>::copies_async ? 4 : 8;
  INLAY_NO_UNROLL
  for (int first = 0; first < count; first += batch_size) {
    [[maybe_unused]] Real values[batch_size][parts];
    INLAY_UNROLL
    for (int e = 0; e < batch_size; ++e, source += source_step) {
      INLAY_UNROLL
      for (int part = 0; part < parts; ++part) {
        if constexpr (!arch::Of<Team>::copies_async) {
          values[e][part] = first + e < valid_count ? source[part] : Real();
        } else if (first + e < count) {
          arch::Of<Team>::copy_async(target + e * target_step + part * imaginary_offset,
                                     source + part, first + e < valid_count);
        }
      }
    }
    if constexpr (!arch::Of<Team>::copies_async) {
      INLAY_UNROLL
      for (int e = 0; e < batch_size * parts; ++e) {
        if (first + e / parts >= count) continue;
        target[e / parts * target_step + e % parts * imaginary_offset] =
            values[e / parts][e % parts];
      }
    }
    target += batch_size * target_step;
  }
}

/// Starts the copy of `block` to the first `row_count` rows of `tile`, with zeros below the block.
/// A complex column goes to two. Consecutive threads lie along the contiguous axis, and each keeps
/// its position on it, so that its addresses advance by constants.
template <class Team, class Real>
INLAY_FUNCTION void load_block(const Team& team, const Strided<Real>& block, int complex_shift,
                               const ScratchTile<Real>& tile, int row_count) {
  const bool by_rows = block.row_major();
  const auto valid_rows = static_cast<int>(block.rows), cols = static_cast<int>(block.cols);
  const int column_pitch = tile.column_pitch << complex_shift;
  const int inner_extent = by_rows ? cols : row_count, outer_extent = by_rows ? row_count : cols;
  const unsigned inner_step = detail::min(inner_extent, +team_size);
  const unsigned outer_step = team_size / inner_step;
  const unsigned outer = thread_index(team) / inner_step;
  if (outer >= outer_step) return;
  const auto count_steps = [&](int extent) {
    return static_cast<int>((extent + outer_step - 1 - outer) / outer_step);
  };
  const int count = count_steps(outer_extent);
  const int valid_count = by_rows && valid_rows < row_count ? count_steps(valid_rows) : count;
  const Index source_step = outer_step * (by_rows ? block.row_stride : block.col_stride);
  const int target_step = outer_step * (by_rows ? tile.row_pitch : column_pitch);
  INLAY_NO_UNROLL
  for (int inner = thread_index(team) - outer * inner_step; inner < inner_extent;
       inner += inner_step) {
    const int i = by_rows ? outer : inner, j = by_rows ? inner : outer;
    const Real* const source = block.data + i * block.row_stride + j * block.col_stride;
    Real* const target = tile.data + i * tile.row_pitch + j * column_pitch;
    const int existing_count = i < valid_rows ? valid_count : 0;
    if (complex_shift == 0) {
      load_elements<Team, false>(source, source_step, target, target_step, 0, count,
                                 existing_count);
    } else {
      load_elements<Team, true>(source, source_step, target, target_step, tile.column_pitch, count,
                                existing_count);
    }
  }
}

/// Completes this thread's `load_block`s. A barrier must follow.
template <class Team>
INLAY_FUNCTION void wait_for_loads(const Team& /*team*/) {
  if constexpr (arch::Of<Team>::copies_async) {
    arch::Of<Team>::commit_copies();
    arch::Of<Team>::template wait_copies<0>();
  }
}

}  // namespace inlay::orthogonalization
