#pragma once

// Chooses the cache blocks and prefetching of one host GEMM.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "arch/caches.hpp"
#include "inlay/workspace.hpp"
#include "routines/gemm/host/blocking.hpp"

namespace inlay::host {

using detail::ceil_div;
using detail::max;
using detail::min;
using detail::round_up;

inline constexpr Index kib = 1 << 10;
inline constexpr Index mib = 1 << 20;

/// The block size that divides `extent` into the fewest equal blocks of at most about `limit`,
/// rounded up to a multiple of `unit`.
inline Index get_balanced_block_size(Index extent, Index limit, Index unit) {
  if (extent <= limit) return max<Index>(extent, 1);
  return round_up(ceil_div(extent, ceil_div(extent, max<Index>(limit / unit, 1) * unit)), unit);
}

/// Whether the hardware prefetcher beats software prefetch on up to `max_hardware_streams`
/// sequential streams, and sustains half that bandwidth on many more. Measured on Zen 3, and
/// assumed for every processor with AVX2 but not AVX-512.
inline bool has_stream_prefetcher(const Device& host) {
  static const bool result =
      std::count(host.instructions.begin(), host.instructions.end(), "avx2") > 0 &&
      std::count(host.instructions.begin(), host.instructions.end(), "avx512") == 0;
  return result;
}

inline constexpr Index max_hardware_streams = 8;

class BlockingPlanner {
 public:
  BlockingPlanner(const Device& host, const Shape& shape, const KernelSet& kernels,
                  Blocking& blocking)
      : shape_(shape),
        kernels_(kernels),
        blocking_(blocking),
        has_stream_prefetcher_(has_stream_prefetcher(host)),
        element_bytes_(kernels.element_bytes),
        a_bytes_(shape_.m * shape_.k * element_bytes_),
        b_bytes_(shape_.n * shape_.k * element_bytes_),
        c_bytes_(shape_.m * shape_.n * element_bytes_) {}

  Index get_total_bytes() const { return shape_.batch_count * (a_bytes_ + b_bytes_ + c_bytes_); }

  void choose_register_block() {
    const Index lanes = kernels_.lanes;
    if (blocking_.dot) {
      // Equal panels utilize the FMA units better than full panels and a narrow edge case.
      blocking_.mr = shape_.n == 1 ? min<Index>(shape_.m, kernels_.tall_height) : kernels_.height;
      if (streams_short_rows()) blocking_.mr = shape_.k * element_bytes_ < 512 ? 2 : 1;
      blocking_.nr = shape_.n <= kernels_.width
                         ? kernels_.width
                         : get_balanced_block_size(shape_.n, kernels_.width, 1);
      return;
    }
    // A register block with a smaller MR and NR >= n reads A only once.
    const bool is_wide = shape_.n > kernels_.width && shape_.n <= kernels_.wide_width;
    blocking_.mr =
        min((kernels_.height - (is_wide ? 1 : 0)) * lanes, (shape_.m + lanes - 1) & -lanes);
    blocking_.nr = is_wide ? kernels_.wide_width : kernels_.width;
    if (has_stream_prefetcher_ && shape_.n == 1 && shape_.a_m_major && !widens_inputs()) {
      // With MR >= m, a dense A is read sequentially. Otherwise, two cache lines per k iteration
      // balance the memory streams better than more do.
      const Index vectors = count_vectors(shape_.m, kernels_);
      const Index max_vectors = kernels_.tall_vectors;
      const Index step_vectors =
          min<Index>(a_bytes_ > arch::get_max_cached_bytes() ? 4 : 8, max_vectors);
      blocking_.mr = lanes * (vectors <= max_vectors ? vectors : step_vectors);
    }
  }

  /// The split-K factor: enough tasks for a large machine when C has too few tiles, provided that
  /// each part reads long contiguous ranges and the partial sums are small relative to A and B.
  int choose_split_k() const {
    constexpr Index target_task_count = 256;
    constexpr Index min_input_bytes = 128 * kib;
    const Index inputs = a_bytes_ + b_bytes_;
    if (inputs < 2 * min_input_bytes) return 1;
    const Index tiles = shape_.batch_count *
                        ceil_div(shape_.m, blocking_.dot ? max<Index>(32, shape_.n) : 1024) *
                        ceil_div(shape_.n, 512);
    const Index min_depth = shape_.a_m_major && !blocking_.dot ? 64 : 16 * kib / element_bytes_;
    const Index by_inputs = min(inputs / min_input_bytes, shape_.k / min_depth);
    const Index by_sums = min(inputs / 64, 32 * mib / shape_.batch_count) / c_bytes_;
    const Index limit = min(target_task_count / tiles, min(by_inputs, by_sums));
    int count = 1;
    while (2 * count <= limit) count *= 2;
    return count;
  }

  /// Chooses packing and prefetching, and the cache block sizes KC and MC.
  void choose_cache_blocks() {
    // With many panels of B, the arithmetic hides the latency of loading A.
    blocking_.prefetches = get_total_bytes() > caches_.l2;
    blocking_.streams_a = blocking_.prefetches && a_bytes_ > caches_.l2 / 4 &&
                          shape_.n <= 48 * blocking_.nr && !has_deep_blocks();
    blocking_.streams_b = blocking_.prefetches && b_bytes_ > caches_.l2 / 4;

    const BlockLimits limits = blocking_.dot ? plan_dot_blocks() : plan_outer_blocks();
    // The hardware prefetcher is faster for a few long streams that are read only once.
    const Index contiguous_bytes = (blocking_.dot ? shape_.k : shape_.m) * element_bytes_;
    if (shape_.n == 1 && !blocking_.packs_a && !blocking_.packs_b &&
        (has_stream_prefetcher_ || contiguous_bytes >= 32 * kib)) {
      // With MR = 2 the access pattern is not sequential.
      blocking_.prefetches = streams_short_rows() && blocking_.mr == 2;
    }

    const Index part = plan_.parts == 1 ? shape_.k : ceil_div(shape_.k, plan_.parts);
    plan_.tile_k = get_balanced_block_size(part, limits.depth,
                                           blocking_.dot || !shape_.a_m_major ? kernels_.lanes : 1);
    blocking_.mc = a_bytes_ <= limits.a_block_bytes
                       ? shape_.m
                       : max(blocking_.mr, limits.a_block_bytes / (plan_.tile_k * element_bytes_));
  }

  /// Chooses the tile grid that minimizes the slowest thread's time. A tile reads, and may pack,
  /// its rows of A and its columns of B, so large square tiles cost least.
  void choose_tiles() {
    plan_.tile_m = shape_.m;
    plan_.tile_n = shape_.n;
    const Index max_width = blocking_.packs_b || shape_.m > blocking_.mc ? 4096 : shape_.n;
    const Index max_bytes = get_max_tile_bytes();
    if (blocking_.workers.count == 1 && shape_.n <= max_width && c_bytes_ <= max_bytes) return;
    if (shape_.is_triangle) return choose_triangle_tiles(max_width, max_bytes);

    const Index tasks = shape_.batch_count * plan_.parts;
    const Index sharing_thread_count =
        tasks >= 4 * blocking_.workers.count
            ? 1
            : blocking_.workers.count / std::gcd(blocking_.workers.count, tasks);
    const Index tile_count = round_up(
        max(ceil_div(c_bytes_, max_bytes), ceil_div(shape_.n, max_width)), sharing_thread_count);
    const double row_cost = kernels_.lanes * (blocking_.packs_a ? 2. : 1.);
    const double column_cost = kernels_.lanes * (blocking_.packs_b ? 2. : 1.);
    // Vertically adjacent tiles falsely share a cache line in each column of C.
    const double false_sharing_cost =
        blocking_.stores_c ? 400. * kernels_.lanes / max<Index>(shape_.k, 1) : 0;
    double min_cost = HUGE_VAL;
    const auto evaluate_grid = [&](Index rows, Index cols) {
      const Index height = min(shape_.m, round_up(ceil_div(shape_.m, rows), blocking_.mr));
      const Index width =
          min(shape_.n,
              round_up(ceil_div(shape_.n, max(cols, ceil_div(shape_.n, max_width))), blocking_.nr));
      const Index rounds =
          ceil_div(ceil_div(shape_.m, height) * ceil_div(shape_.n, width), sharing_thread_count);
      const double excess = max(1., 0.8 * height * width * element_bytes_ / max_bytes);
      const double per_column = column_cost + (height < shape_.m ? false_sharing_cost : 0);
      const double cost = excess * rounds * (height * (width + row_cost) + width * per_column);
      if (cost >= min_cost) return;
      min_cost = cost;
      plan_.tile_m = height;
      plan_.tile_n = width;
    };
    for (Index small_factor = 1; small_factor * small_factor <= tile_count; ++small_factor) {
      for (const Index large_factor :
           {ceil_div(tile_count, small_factor), tile_count / small_factor}) {
        evaluate_grid(small_factor, large_factor);
        evaluate_grid(large_factor, small_factor);
      }
    }
  }

  /// Signals allow overlap only if each thread completes many tiles in sequence.
  void shrink_tiles_for_signals() {
    const auto area = static_cast<double>(shape_.m * shape_.n) / (32 * blocking_.workers.count);
    const Index side = max<Index>(96, min<Index>(512, static_cast<Index>(std::sqrt(area))));
    const auto limit = [&](Index other) { return max(side, side * side / other); };
    plan_.tile_m =
        min(plan_.tile_m, get_balanced_block_size(shape_.m, limit(shape_.n), blocking_.mr));
    plan_.tile_n =
        min(plan_.tile_n, get_balanced_block_size(shape_.n, limit(shape_.m), blocking_.nr));
  }

  /// Halves the tile's longer side, which preserves the summation order. Returns false if the tile
  /// is already one register block.
  bool shrink_tile() {
    const Index rows = min(plan_.tile_m, shape_.m);
    const Index cols = min(plan_.tile_n, shape_.n);
    if (shape_.is_triangle) {
      if (rows <= get_triangle_tile_unit()) return false;
      plan_.tile_m = plan_.tile_n = round_up(ceil_div(rows, 2), get_triangle_tile_unit());
    } else if (rows > blocking_.mr && (rows >= cols || cols <= blocking_.nr)) {
      plan_.tile_m = round_up(ceil_div(rows, 2), blocking_.mr);
    } else if (cols > blocking_.nr) {
      plan_.tile_n = round_up(ceil_div(cols, 2), blocking_.nr);
    } else {
      return false;
    }
    return true;
  }

  void lay_out_scratch() {
    const Index rows = min(plan_.tile_m, shape_.m);
    const Index cols = min(plan_.tile_n, shape_.n);
    blocking_.mc = get_balanced_block_size(rows, blocking_.mc, blocking_.mr);

    // A stride of an odd number of cache lines avoids conflict misses.
    const auto pad_stride = [](Index bytes) { return round_up(bytes, cache_line) | cache_line; };
    const auto get_panel_bytes = [&](Index width) {
      return pad_stride(width * plan_.tile_k * element_bytes_ + cache_line);
    };
    if (blocking_.packs_a) {
      const Index height = blocking_.dot ? 1 : blocking_.mr;
      blocking_.a_panel = get_panel_bytes(height);
      blocking_.b_offset = ceil_div(blocking_.mc, height) * blocking_.a_panel;
    }
    Index scratch_bytes = blocking_.b_offset;
    if (blocking_.packs_b) {
      const Index width = blocking_.packs_b_k_major ? 1 : blocking_.nr;
      blocking_.b_panel = get_panel_bytes(width);
      scratch_bytes += ceil_div(cols, width) * blocking_.b_panel;
    }
    if (needs_partial_sums()) {
      blocking_.sums_offset = scratch_bytes;
      blocking_.sums_stride = pad_stride(rows * element_bytes_);
      blocking_.sums_bytes = blocking_.sums_stride * cols;
      if (plan_.parts == 1) scratch_bytes += blocking_.sums_bytes;
    }
    if (shape_.k > blocking_.get_segment_depth() * plan_.parts) {
      blocking_.stores_c = false;
      blocking_.segment_offset = scratch_bytes;
      scratch_bytes += blocking_.sums_bytes;
    }
    blocking_.workers.scratch_bytes = scratch_bytes;
    if (plan_.parts > 1) {
      const Index row_count = ceil_div(shape_.m, rows), column_count = ceil_div(shape_.n, cols);
      plan_.split_tiles = shape_.is_triangle ? row_count * (row_count + 1) / 2
                                             : shape_.batch_count * row_count * column_count;
      blocking_.partials_bytes = plan_.split_tiles * plan_.parts * blocking_.sums_bytes;
    }
    plan_.workspace_bytes = blocking_.partials_bytes + blocking_.workers.get_workspace_bytes();
  }

 private:
  struct BlockLimits {
    Index depth;
    Index a_block_bytes;  ///< MC x KC, in bytes
  };

  /// The tiles of a triangle are squares of whole register blocks.
  Index get_triangle_tile_unit() const { return std::lcm(blocking_.mr, blocking_.nr); }

  /// `choose_tiles` for a triangle, whose tiles on the diagonal take half the time.
  void choose_triangle_tiles(Index max_width, Index max_bytes) {
    const Index thread_count = blocking_.workers.count;
    const double packing_cost = kernels_.lanes * (2. + blocking_.packs_a + blocking_.packs_b);
    const auto max_side = static_cast<Index>(std::sqrt(1.25 * max_bytes / element_bytes_));
    const Index min_count = ceil_div(shape_.n, min(max_width, max_side));
    double min_cost = HUGE_VAL;
    for (Index count = min_count; count * count <= 4 * min_count * min_count + 8 * thread_count;
         ++count) {
      const Index side = round_up(ceil_div(shape_.n, count), get_triangle_tile_unit());
      const Index row_count = ceil_div(shape_.n, side);
      const Index full_count = plan_.parts * row_count * (row_count - 1) / 2;
      const Index half_rounds =
          max(2 * ceil_div(full_count, thread_count),
              ceil_div(2 * full_count + plan_.parts * row_count, thread_count));
      const double cost = half_rounds * side * (side + packing_cost);
      if (cost >= min_cost) continue;
      min_cost = cost;
      plan_.tile_m = plan_.tile_n = side;
    }
  }

  bool widens_inputs() const { return kernels_.input_bytes < element_bytes_; }

  /// Whether the dot-product kernel reads a dense A from DRAM, with rows too short to be separate
  /// prefetch streams, yet so long that a large MR would stride over many cache lines.
  bool streams_short_rows() const {
    const Index row_bytes = shape_.k * element_bytes_;
    return has_stream_prefetcher_ && blocking_.dot && shape_.n == 1 && shape_.a_k_major &&
           shape_.a_dense && !widens_inputs() && a_bytes_ > arch::get_max_cached_bytes() &&
           row_bytes >= 128 && row_bytes < 2 * kib;
  }

  bool has_one_b_panel() const { return shape_.n <= blocking_.nr; }
  bool reuses_a() const { return shape_.n > 8 * blocking_.nr; }

  /// Whether blocks of A have the largest KC and half of L2, and are not prefetched. With a long k,
  /// a block that is small enough to prefetch would have only a few cache lines in each column.
  bool has_deep_blocks() const {
    if (!has_stream_prefetcher_ || blocking_.dot || shape_.m < 8 * blocking_.mr) return false;
    if (reuses_a()) return shape_.k >= (shape_.a_m_major ? 128 : 256) && 2 * a_bytes_ >= caches_.l2;
    // A few panels of B amortize the packing of an A that is far from the core.
    return shape_.a_m_major && shape_.n > 4 * blocking_.nr && shape_.k >= 256 && shape_.m >= 256 &&
           a_bytes_ >= 4 * caches_.l2;
  }

  /// Sums over several KC blocks accumulate in scratch. In C, each block's sum would be rounded at
  /// the magnitude of beta C.
  bool needs_partial_sums() const { return shape_.k > plan_.tile_k || !blocking_.stores_c; }

  /// A large KC gives long sequential reads, but a block of A that is reused must stay in cache.
  BlockLimits plan_dot_blocks() {
    blocking_.packs_a = widens_inputs() || !shape_.a_k_major;
    blocking_.packs_b = widens_inputs() || !shape_.b_k_major;
    blocking_.packs_b_k_major = true;
    const Index contiguous_bytes = !has_one_b_panel()  ? 2 * kib
                                   : blocking_.packs_a ? max(2 * kib, 8 * kib / shape_.m)
                                                       : 16 * kib;
    return {min(max_kc / 2 * kernels_.lanes, contiguous_bytes / element_bytes_),
            blocking_.packs_a                         ? caches_.l1 / 2
            : has_one_b_panel() && !blocking_.packs_b ? a_bytes_
                                                      : caches_.l2 / 4};
  }

  BlockLimits plan_outer_blocks() {
    // Pack an operand that is reused often and whose address range exceeds the cache.
    const auto exceeds_cache = [&](Index bytes, Index span) {
      return reuses_a() && shape_.m > 2 * blocking_.mr && bytes > caches_.l1 / 2 &&
             3 * span * element_bytes_ > caches_.l2;
    };
    blocking_.packs_a = widens_inputs() || !shape_.a_m_major ||
                        exceeds_cache(a_bytes_, shape_.a_span) ||
                        (has_deep_blocks() && !reuses_a());
    blocking_.packs_b = widens_inputs() ||
                        (!shape_.b_k_major && exceeds_cache(b_bytes_, shape_.b_span)) ||
                        (has_deep_blocks() && shape_.m >= 512 && b_bytes_ > caches_.l2);
    blocking_.packs_b_k_major = shape_.b_k_major;
    blocking_.short_rows = shape_.n == 1 && !shape_.a_m_major && shape_.a_dense &&
                           !widens_inputs() && blocking_.stores_c && shape_.k >= 2 &&
                           shape_.k <= KernelSet::max_short_row_length;

    // A KC x NR panel of B stays in L1, and an MC x KC block of A in L2, together with the next
    // block if that is being prefetched.
    const Index max_depth = max_kc / kernels_.component_count;  // two terms in a complex product
    BlockLimits limits{max_depth, !reuses_a() && !has_deep_blocks() ? caches_.l1 * 5 / 8
                                  : blocking_.streams_a             ? caches_.l2 / 8
                                                                    : caches_.l2 / 2};
    if (!has_deep_blocks() && 5 * shape_.k * blocking_.nr * element_bytes_ > 2 * caches_.l1) {
      limits.depth = min(max_depth, 2 * caches_.l1 / (5 * blocking_.nr * element_bytes_));
    }

    // Without packing, each k index is a separate stream, and the prefetcher tracks only a few.
    const bool reads_a_once = !blocking_.packs_a && blocking_.streams_a && has_one_b_panel();
    if (has_stream_prefetcher_ && reads_a_once &&
        (shape_.n == 1 || shape_.m * element_bytes_ >= kib)) {
      if (shape_.m > blocking_.mr) limits.depth = min(limits.depth, max_hardware_streams);
    } else if (!blocking_.packs_a && a_bytes_ > 2 * caches_.l1) {
      // 64 streams of a large A are up to 20% slower, most if its stride is a power of two.
      const bool is_long = has_stream_prefetcher_ && shape_.k >= 256 && a_bytes_ >= 4 * caches_.l2;
      const Index streams = !reads_a_once                                ? (is_long ? 32 : 64)
                            : shape_.n == 1 || shape_.n > kernels_.width ? 16
                                                                         : 32;
      limits.depth =
          min(limits.depth, max(streams, limits.a_block_bytes / (shape_.m * element_bytes_)));
    }
    if (!blocking_.packs_b && !shape_.b_k_major && b_bytes_ > 2 * caches_.l1) {
      limits.depth = min(limits.depth, max<Index>(64, caches_.l1 / (shape_.n * element_bytes_)));
    }
    if (reads_a_once) limits.a_block_bytes = a_bytes_;
    return limits;
  }

  /// Partial sums that are updated often must stay in L2.
  Index get_max_tile_bytes() const {
    if (!needs_partial_sums()) return c_bytes_;
    const bool is_rarely_updated = blocking_.packs_a && reuses_a() && plan_.tile_k >= 128;
    return is_rarely_updated ? max(2 * caches_.l2, 16 * mib / blocking_.workers.count)
                             : caches_.l2 / 4;
  }

  const Shape& shape_;
  const KernelSet& kernels_;
  Blocking& blocking_;
  Plan& plan_ = blocking_.plan;
  bool has_stream_prefetcher_;
  const arch::Caches& caches_ = arch::get_host_caches();
  Index element_bytes_;
  Index a_bytes_, b_bytes_, c_bytes_;
};

}  // namespace inlay::host
