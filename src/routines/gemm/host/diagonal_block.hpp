#pragma once

// A register block that crosses the diagonal of a triangle of C.

#include <cstring>
#include <utility>

#include "routines/gemm/host/tile.hpp"

namespace inlay::host {

/// Copies a multiple of 4 bytes. For a column of a register block, a call of memcpy takes longer.
[[gnu::always_inline]] inline void copy_short_range(char* to, const char* from, Index bytes) {
  if (bytes < 16) {
    if (bytes >= 8) std::memcpy(to, from, 8);
    std::memcpy(to + bytes - 4, from + bytes - 4, 4);
    return;
  }
  for (Index offset = 0; offset < bytes - 16; offset += 16) {
    asm("" : "+r"(offset));  // or the loop becomes a call of memcpy
    std::memcpy(to + offset, from + offset, 16);
  }
  std::memcpy(to + bytes - 16, from + bytes - 16, 16);
}

/// Runs `kernel` on a copy of the part of C that `strip` covers, which is one register block of
/// `cols` columns at (row, col) of `tile`. Only elements of the triangle are read and written.
[[gnu::noinline]] inline void multiply_across_diagonal(Microkernel kernel,
                                                       MicrokernelParams& params, Strip& strip,
                                                       const Tile& tile, Index row, Index col,
                                                       Index cols, Index element_bytes) {
  constexpr Index max_stride = Index{KernelSet::max_height} * cache_line;
  alignas(cache_line) char copy[KernelSet::max_wide_width * max_stride];
  const Index rows = strip.rows, stride = detail::round_up(rows * element_bytes, cache_line);
  char* const c = std::exchange(strip.first.c, copy);
  const Index c_stride = std::exchange(params.c_col_stride, stride);
  const auto for_each_column = [&, tile](const auto& action) __attribute__((always_inline)) {
    for (Index j = 0; j < cols; ++j) {
      const RowRange stored = tile.get_stored_rows(col + j);
      const Index first = detail::max<Index>(stored.first - row, 0) * element_bytes;
      const Index end = detail::min(stored.end - row, rows) * element_bytes;
      if (first < end) action(c + j * c_stride + first, copy + j * stride + first, end - first);
    }
  };
  if (params.reads_c) {
    std::memset(copy, 0, cols * stride);
    for_each_column(
        [](const char* from, char* to, Index bytes) { copy_short_range(to, from, bytes); });
  }
  kernel(params, strip);
  for_each_column(
      [](char* to, const char* from, Index bytes) { copy_short_range(to, from, bytes); });
  params.c_col_stride = c_stride;
}

}  // namespace inlay::host
