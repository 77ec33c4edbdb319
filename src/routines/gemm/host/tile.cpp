#include "routines/gemm/host/tile.hpp"

#include "routines/gemm/host/diagonal_block.hpp"
#include "routines/gemm/host/params.hpp"
#include "routines/gemm/host/prefetch.hpp"
#include "routines/gemm/host/tall.hpp"

namespace inlay::host {
namespace {

using detail::max;
using detail::min;

class TileLoop {
 public:
  TileLoop(const Problem& problem, const KernelSet& kernels, const Blocking& blocking,
           const Tile& tile, char* scratch, char* sums)
      : kernels_(kernels),
        blocking_(blocking),
        tile_(tile),
        element_bytes_(kernels.element_bytes),
        a_(get_operand(problem.a, kernels.input_bytes, tile.row, tile.first_k)),
        b_(get_operand(problem.b.transposed(), kernels.input_bytes, tile.col, tile.first_k)),
        c_(const_cast<char*>(get_operand(problem.c, element_bytes_, tile.row, tile.col).data)),
        scratch_(scratch),
        sums_(sums),
        params_(make_params(problem)) {
    params_.sums_stride = blocking.sums_stride;
    params_.c_col_stride = problem.c.col_stride * element_bytes_;
    params_.prefetches = blocking.prefetches;
  }

  void run() {
    const Index kc = blocking_.plan.tile_k;
    Index l = 0;
    do {  // once even if k is 0
      params_.depth = min(kc, tile_.depth - l);
      params_.adds_partial_sums = l > 0;
      params_.stores_c = blocking_.stores_c && l + kc >= tile_.depth;
      const Panels b = prepare_b(l);
      for (Index i = multiply_short_rows(b); i < tile_.rows; i += blocking_.mc) {
        const Index rows = min(blocking_.mc, tile_.rows - i);
        run_macrokernel(prepare_a(i, l, rows), b, i, l, rows);
      }
      l += kc;
    } while (l < tile_.depth);
  }

 private:
  Operand get_operand(const Matrix& x, Index element, Index i, Index j) const {
    return get_sub_block(BatchOperand(x, element).item(tile_.item), i, j);
  }

  static Operand get_sub_block(const Operand& x, Index i, Index l) {
    return {x.data + i * x.row_stride + l * x.col_stride, x.row_stride, x.col_stride};
  }

  Panels prepare_a(Index i, Index l, Index rows) const {
    const Index height = blocking_.mr;
    if (!blocking_.packs_a) return {get_sub_block(a_, i, l), height * a_.row_stride};
    return pack(get_sub_block(a_, i, l), rows, height, blocking_.dot, scratch_, blocking_.a_panel);
  }

  Panels prepare_b(Index l) const {
    const Index width = blocking_.nr;
    if (!blocking_.packs_b) return {get_sub_block(b_, 0, l), width * b_.row_stride};
    return pack(get_sub_block(b_, 0, l), tile_.cols, width, blocking_.packs_b_k_major,
                scratch_ + blocking_.b_offset, blocking_.b_panel);
  }

  Panels pack(const Operand& x, Index extent, Index width, bool is_k_major, char* to,
              Index stride) const {
    kernels_.pack(x, extent, params_.depth, is_k_major ? 1 : width, to, stride);
    if (is_k_major) return {{to, stride, element_bytes_}, width * stride};
    return {{to, element_bytes_, width * element_bytes_}, stride};
  }

  /// Returns the number of rows completed.
  Index multiply_short_rows(const Panels& b) {
    if (!blocking_.short_rows) return 0;
    const Index height = Index{kernels_.height} * kernels_.lanes;
    const Index full_count = tile_.rows / height;
    params_.b_k_stride = b.first.col_stride;
    set_c_prefetch_distance(tile_.rows, 1);
    kernels_.short_rows[params_.depth - 2](params_,
                                           {{a_.data, b.first.data, sums_, c_},
                                            {height * a_.row_stride, 0, 0, height * element_bytes_},
                                            0,
                                            full_count,
                                            static_cast<int>(height)});
    return full_count * height;
  }

  /// The macrokernel: multiplies every panel of a block of A by each panel of B.
  void run_macrokernel(const Panels& a, const Panels& b, Index i, Index l, Index rows) {
    const Index height = blocking_.mr;
    const Index width = blocking_.nr;
    params_.a_m_stride = a.first.row_stride;
    params_.a_k_stride = a.first.col_stride;
    params_.b_n_stride = b.first.row_stride;
    params_.b_k_stride = b.first.col_stride;

    OperandSet<const char*, char*> pointers{a.first.data, b.first.data, sums_ + i * element_bytes_,
                                            c_ + i * element_bytes_};
    const OperandSet<Index, Index> m_step{a.stride, 0, height * element_bytes_,
                                          height * element_bytes_};
    const OperandSet<Index, Index> n_step{0, b.stride, width * params_.sums_stride,
                                          width * params_.c_col_stride};
    if (blocking_.is_tall) return multiply_tall(pointers, m_step, n_step, i, l, rows);
    if (params_.prefetches) plan_next_prefetch(a, b, i, l, rows);
    if (tile_.part != Part::full) return multiply_triangle(pointers, m_step, n_step, i, rows);
    Index panel = multiply_horizontal_strips(pointers, m_step, n_step, rows);
    pointers = advance(pointers, n_step, panel);

    set_c_prefetch_distance(rows, 1);
    const Index full_count = rows < height ? 0 : rows / height;
    for (; panel * width < tile_.cols; ++panel, pointers = advance(pointers, n_step, 1)) {
      const Index cols = min(width, tile_.cols - panel * width);
      set_vertical_prefetch(params_.prefetch_a, prefetch_.a, panel);
      set_vertical_prefetch(params_.prefetch_b, prefetch_.b, panel);
      if (full_count > 0)
        multiply({pointers, m_step, 0, full_count, static_cast<int>(height)}, cols);
      if (const Index remainder = rows - full_count * height; remainder > 0) {
        multiply({advance(pointers, m_step, full_count), m_step, full_count, full_count + 1,
                  static_cast<int>(remainder)},
                 cols);
      }
    }
  }

  /// The macrokernel of a tile on the diagonal, for `rows` rows from `first_row` on. It skips the
  /// register blocks outside the triangle.
  void multiply_triangle(OperandSet<const char*, char*> pointers,
                         const OperandSet<Index, Index>& m_step,
                         const OperandSet<Index, Index>& n_step, Index first_row, Index rows) {
    const Index height = blocking_.mr;
    const Index width = blocking_.nr;
    set_c_prefetch_distance(rows, 1);
    for (Index j = 0, panel = 0; j < tile_.cols;
         j += width, ++panel, pointers = advance(pointers, n_step, 1)) {
      const Index cols = min(width, tile_.cols - j);
      const RowRange left = tile_.get_stored_rows(j), right = tile_.get_stored_rows(j + cols - 1);
      // Relative to `first_row`: the rows that any column has, and those that all have.
      const RowRange any{max<Index>(left.first - first_row, 0), min(right.end - first_row, rows)};
      if (any.first >= any.end) continue;
      const RowRange all = params_.stores_c
                               ? RowRange{right.first - first_row, min(left.end - first_row, rows)}
                               : RowRange{0, min(detail::round_up(any.end, height), rows)};
      set_vertical_prefetch(params_.prefetch_a, prefetch_.a, panel);
      set_vertical_prefetch(params_.prefetch_b, prefetch_.b, panel);
      for (Index block = any.first / height; block * height < any.end;) {
        const Index i = block * height;
        Strip strip{advance(pointers, m_step, block), m_step, block, block + 1,
                    static_cast<int>(min(height, rows - i))};
        if (i < all.first || i + strip.rows > all.end) {
          multiply_across_diagonal(select_microkernel(strip.rows, cols), params_, strip, tile_,
                                   first_row + i, j, cols, element_bytes_);
        } else {
          strip.end_tile = max(strip.end_tile, all.end / height);
          multiply(strip, cols);
        }
        block = strip.end_tile;
      }
    }
  }

  /// The macrokernel of a tall product, whose strips end where the prefetches move to other runs.
  void multiply_tall(const OperandSet<const char*, char*>& pointers,
                     const OperandSet<Index, Index>& m_step, const OperandSet<Index, Index>& n_step,
                     Index i, Index l, Index rows) {
    const Index height = blocking_.mr, width = blocking_.nr;
    TallPrefetcher prefetcher(kernels_, blocking_, {a_, b_, c_, tile_, i, l, rows}, params_);
    const auto multiply_strip = [&](Index row, Index col, const OperandSet<Index, Index>& step,
                                    Index count) {
      Strip strip{advance(advance(pointers, m_step, row), n_step, col), step, 0, 0,
                  static_cast<int>(min(height, rows - row * height))};
      for (; count > 0; count -= strip.end_tile) {
        strip.end_tile = min(count, prefetcher.get_max_strip_length());
        multiply(strip, min(width, tile_.cols - col * width));
        prefetcher.advance(strip.end_tile);
        strip.first = advance(strip.first, step, strip.end_tile);
      }
    };
    const Index full_rows = rows / height, full_cols = tile_.cols / width;
    if (blocking_.reuses_a_panel) {
      for (Index row = 0; row * height < rows; ++row) {
        multiply_strip(row, 0, n_step, full_cols);
        if (full_cols * width < tile_.cols) multiply_strip(row, full_cols, n_step, 1);
      }
      return;
    }
    for (Index col = 0; col * width < tile_.cols; ++col) {
      multiply_strip(0, col, m_step, full_rows);
      if (full_rows * height < rows) multiply_strip(full_rows, col, m_step, 1);
    }
  }

  /// When MC is a small multiple of MR, vertical strips are too short to amortize the call
  /// overhead, so use horizontal ones. Returns the number of panels of B completed.
  Index multiply_horizontal_strips(const OperandSet<const char*, char*>& pointers,
                                   const OperandSet<Index, Index>& m_step,
                                   const OperandSet<Index, Index>& n_step, Index rows) {
    const Index height = blocking_.mr;
    const Index width = blocking_.nr;
    if (rows > 8 * height || tile_.cols < 2 * width) return 0;

    // A group's panels of B, and their columns of C, stay in L1.
    constexpr Index group_bytes = Index{24} << 10;
    const Index panels = tile_.cols / width;
    const Index panels_in_l1 = group_bytes / ((params_.depth + rows) * width * element_bytes_);
    const Index group = rows <= height ? panels : panels_in_l1;
    if (group * height <= rows) return 0;
    set_c_prefetch_distance(rows, detail::max<Index>(1, min<Index>(panels_in_l1, 8)));
    for (Index first = 0; first < panels; first += group) {
      for (Index strip = 0; strip * height < rows; ++strip) {
        set_horizontal_prefetch(params_.prefetch_a, prefetch_.a, strip);
        set_horizontal_prefetch(params_.prefetch_b, prefetch_.b, strip);
        multiply({advance(advance(pointers, m_step, strip), n_step, first), n_step, first,
                  min(first + group, panels), static_cast<int>(min(height, rows - strip * height))},
                 width);
      }
    }
    return panels;
  }

  /// With a small k, prefetching a register block's own part of C is too late. Prefetch further
  /// down instead, or `panels` panels to the right in a wide block of short columns.
  void set_c_prefetch_distance(Index rows, Index panels) {
    constexpr Index short_column = Index{16} << 10;
    const Index width = blocking_.nr;
    const bool wide = tile_.cols >= 8 * panels * width && rows * element_bytes_ <= short_column;
    params_.c_prefetch_distance = tile_.depth >= 64 ? 0
                                  : wide            ? panels * width * params_.c_col_stride
                                                    : short_k_c_distance;
  }

  static OperandSet<const char*, char*> advance(const OperandSet<const char*, char*>& pointers,
                                                const OperandSet<Index, Index>& step, Index count) {
    return {pointers.a + count * step.a, pointers.b + count * step.b,
            pointers.sums + count * step.sums, pointers.c + count * step.c};
  }

  void set_vertical_prefetch(PrefetchPattern& pattern, const PrefetchSchedule& schedule,
                             Index panel) const {
    if (!params_.prefetches) return;
    pattern = schedule.first;
    pattern.address += min(panel, schedule.last_panel) * schedule.per_panel;
  }

  void set_horizontal_prefetch(PrefetchPattern& pattern, const PrefetchSchedule& schedule,
                               Index strip) const {
    if (!params_.prefetches) return;
    const PrefetchPattern& first = schedule.first;
    pattern = {first.address + min(strip, first.last_tile) * first.per_tile +
                   (strip < first.wrap_tile ? 0 : first.wrap),
               first.stream_stride, first.step, schedule.per_panel, schedule.last_panel};
  }

  void multiply(const Strip& strip, Index cols) const {
    select_microkernel(strip.rows, cols)(params_, strip);
  }

  Microkernel select_microkernel(Index rows, Index cols) const {
    if (blocking_.dot) {
      return cols == 1 ? kernels_.tall_dot[rows - 1] : kernels_.dot[cols - 1][rows - 1];
    }
    const Index vectors = count_vectors(rows, kernels_);
    if (vectors > kernels_.height) return kernels_.tall_outer[vectors - 1];
    const bool is_full = rows == kernels_.height * kernels_.lanes;
    return kernels_.outer[cols - 1][is_full ? kernels_.height : vectors - 1];
  }

  void plan_next_prefetch(const Panels& a, const Panels& b, Index i, Index l, Index rows) {
    // Prefetch past the last block too: the thread's next task usually continues there.
    const bool has_next_k_block = l + params_.depth < tile_.depth || blocking_.plan.parts > 1;
    const bool wraps = i + rows == tile_.rows && has_next_k_block;
    const Index next_a_offset =
        wraps ? params_.depth * a_.col_stride - i * a_.row_stride : rows * a_.row_stride;
    prefetch_ = plan_prefetch(
        kernels_, blocking_,
        {a, b, rows, tile_.cols, params_.depth, get_sub_block(a_, i, l), next_a_offset});
  }

  const KernelSet& kernels_;
  const Blocking& blocking_;
  const Tile& tile_;
  Index element_bytes_;
  Operand a_, b_;
  char* c_;
  char* scratch_;
  char* sums_;
  MicrokernelParams params_;
  BlockPrefetch prefetch_;
};

}  // namespace

void multiply_tile(const Problem& problem, const KernelSet& kernels, const Blocking& blocking,
                   const Tile& tile, char* scratch, char* sums) {
  TileLoop(problem, kernels, blocking, tile, scratch, sums).run();
}

}  // namespace inlay::host
