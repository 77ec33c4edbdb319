#include "routines/gemm/host/tall.hpp"

#include "routines/gemm/host/blocking_planner.hpp"
#include "routines/gemm/host/prefetch.hpp"

namespace inlay::host {
namespace {

/// Shorter runs lose memory bandwidth. With longer ones, a panel of each operand exceeds L1.
constexpr Index max_run_bytes = 3 * kib;
constexpr Index min_run_bytes = 2 * kib;

/// The partial sums of an outer product have one run for each column, and get a quarter of L2.
Index get_run_bytes(const Shape& shape, bool dot) {
  return dot ? max_run_bytes : min(max_run_bytes, arch::get_host_caches().l2 / 4 / shape.n);
}

/// The first line of an unaligned run is also the last line of the preceding run.
const char* skip_loaded_line(const char* run) { return run + cache_line - 1; }

Runs get_next_a_runs(const Blocking& blocking, const TallBlock& block, Index depth) {
  const Operand& a = block.a;
  const Tile& tile = block.tile;
  const Index kc = blocking.plan.tile_k;
  const bool wraps = block.row + block.rows == tile.rows;
  const Index i = wraps ? 0 : block.row + block.rows, l = block.first_k + (wraps ? depth : 0);
  const char* const next = a.data + i * a.row_stride + l * a.col_stride;
  if (blocking.dot) {
    return {skip_loaded_line(next), min(blocking.mc, tile.rows - i), kc * a.col_stride,
            a.row_stride};
  }
  const Index bytes = block.rows * a.row_stride;
  if (l < tile.depth) return {next, min(kc, tile.depth - l), bytes, a.col_stride};
  return {a.data - tile.rows * a.row_stride, kc, bytes, a.col_stride};  // of the preceding tile
}

/// The share of the next KC block of B that corresponds to the block's rows.
Runs get_next_b_runs(const Blocking& blocking, const TallBlock& block, Index depth) {
  const Operand& b = block.b;
  const Index first = block.tile.cols * block.row / block.tile.rows;
  const Index end = block.tile.cols * (block.row + block.rows) / block.tile.rows;
  return {skip_loaded_line(b.data + first * b.row_stride + (block.first_k + depth) * b.col_stride),
          end - first, blocking.plan.tile_k * b.col_stride, b.row_stride};
}

/// Whether one prefetch for each k index suffices for the lines of a register block of C.
bool can_prefetch_c_runs(const Blocking& blocking, const TallBlock& block) {
  return block.tile.depth * cache_line >= blocking.mr * blocking.nr * block.a.row_stride;
}

/// The share of the preceding tile of C that corresponds to the block's range of k.
Runs get_next_c_runs(const Blocking& blocking, const TallBlock& block,
                     const MicrokernelParams& params) {
  if (!can_prefetch_c_runs(blocking, block)) return {block.c, 0, 0, 0};
  const Tile& tile = block.tile;
  const Index element_bytes = block.a.row_stride;
  const Index first = tile.cols * block.first_k / tile.depth;
  const Index end = tile.cols * (block.first_k + params.depth) / tile.depth;
  return {block.c + (block.row - tile.rows) * element_bytes + first * params.c_col_stride,
          end - first, block.rows * element_bytes, params.c_col_stride};
}

}  // namespace

bool is_tall_product(const Shape& shape, const KernelSet& kernels, bool dot) {
  const Index element_bytes = kernels.element_bytes;
  const Index long_extent = dot ? shape.k : shape.m, run_count = dot ? shape.m : shape.k;
  // With one panel of B, prefetches that follow the loads are sequential already.
  if (shape.n <= kernels.width || long_extent < 4 * run_count ||
      long_extent * element_bytes < 4 * max_run_bytes || shape.batch_count > 1 ||
      shape.is_triangle || kernels.input_bytes < element_bytes) {
    return false;
  }
  // Complex products, and those that are likely to stay in L3, are limited by arithmetic.
  const Index bytes = long_extent * (run_count + shape.n) * element_bytes;
  if (kernels.component_count > 1 || 4 * bytes <= arch::get_max_cached_bytes()) return false;
  // With more panels of B, the arithmetic repays the packing of A.
  if (dot)
    return shape.a_k_major && shape.b_k_major && shape.n <= min<Index>(shape.m, 8 * kernels.width);
  return shape.a_m_major && shape.c_m_major && shape.n <= 12 * kernels.width && shape.k > 0 &&
         get_run_bytes(shape, dot) >= min_run_bytes &&
         shape.k * shape.n * element_bytes <= arch::get_host_caches().l2 / 2;
}

void choose_tall_blocks(const Shape& shape, const KernelSet& kernels, Blocking& blocking) {
  const Index run_length = get_run_bytes(shape, blocking.dot) / kernels.element_bytes;
  const Index depth = ceil_div(shape.k, blocking.plan.parts);
  blocking.prefetches = true;
  if (!blocking.dot) {
    // This block and the next take at most half of L2.
    const Index max_run_count = min<Index>(48, arch::get_host_caches().l2 / 4 / max_run_bytes);
    blocking.nr = get_balanced_block_size(shape.n, kernels.wide_width, 1);
    blocking.mr = Index{kernels.height - (blocking.nr > kernels.width ? 1 : 0)} * kernels.lanes;
    blocking.mc = round_up(run_length, blocking.mr);
    blocking.plan.tile_k = get_balanced_block_size(depth, max_run_count, 1);
    return;
  }
  // An unaligned vector as wide as a cache line always spans two lines, which is slow from L2. So
  // the panel of A stays in L1, and B is read from an aligned copy.
  blocking.reuses_a_panel = kernels.lanes * kernels.element_bytes >= cache_line;
  blocking.packs_b = blocking.reuses_a_panel && shape.m > 8 * blocking.mr;
  blocking.packs_b_k_major = true;
  blocking.mc = 16;
  blocking.plan.tile_k = get_balanced_block_size(depth, run_length, kernels.lanes);
}

void choose_tall_tiles(const Shape& shape, Blocking& blocking) {
  const Index tile_count = round_up(ceil_div(shape.m, blocking.mc), blocking.workers.count);
  blocking.plan.tile_m = round_up(ceil_div(shape.m, tile_count), blocking.mr);
  blocking.plan.tile_n = shape.n;
}

RunPrefetcher::RunPrefetcher(PrefetchPattern& pattern, const Runs& runs, Index stream_count,
                             Index tile_count, Index step_count)
    : pattern_(pattern),
      runs_(runs),
      stream_count_(stream_count),
      step_count_(step_count),
      group_count_(min(ceil_div(runs.count, stream_count), tile_count)),
      tile_count_(tile_count) {
  pattern_ = {runs.data, runs.count < stream_count ? 0 : runs.pitch, 0, 0};
  if (group_count_ > 0) {
    start_group();
  } else {
    group_tile_count_ = tile_count;
  }
}

void RunPrefetcher::start_group() {
  // The quotient changes at most once, which saves most divisions.
  if ((tiles_per_group_ + 1) * group_count_ <= tile_count_) {
    tiles_per_group_ = tile_count_ / group_count_;
    pattern_.per_tile = ceil_div(runs_.bytes, tiles_per_group_);
    pattern_.step = ceil_div(pattern_.per_tile, step_count_);
  }
  group_tile_count_ = tiles_per_group_;
  tile_count_ -= tiles_per_group_;
  --group_count_;

  // The last group overlaps the previous one, because other runs would waste memory bandwidth.
  const Index first_run = max<Index>(min(next_run_, runs_.count - stream_count_), 0);
  next_run_ += stream_count_;
  pattern_.address = runs_.data + first_run * runs_.pitch;
}

TallPrefetcher::TallPrefetcher(const KernelSet& kernels, const Blocking& blocking,
                               const TallBlock& block, MicrokernelParams& params)
    : tile_count_(ceil_div(block.rows, blocking.mr) * ceil_div(block.tile.cols, blocking.nr)),
      step_count_(max<Index>(blocking.dot ? params.depth / kernels.lanes : params.depth, 1)),
      a_(params.prefetch_a, get_next_a_runs(blocking, block, params.depth),
         blocking.dot ? blocking.mr : count_vectors(blocking.mr, kernels), tile_count_,
         step_count_),
      other_(params.prefetch_b,
             blocking.dot ? get_next_b_runs(blocking, block, params.depth)
                          : get_next_c_runs(blocking, block, params),
             blocking.dot ? b_streams : 1, tile_count_, step_count_) {
  params.c_prefetch_distance =
      blocking.dot || can_prefetch_c_runs(blocking, block) ? 0 : short_k_c_distance;
}

}  // namespace inlay::host
