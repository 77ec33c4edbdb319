#include "routines/gemm/host/small.hpp"

#include "routines/gemm/host/diagonal_block.hpp"
#include "routines/gemm/host/small_base.hpp"
#include "runtime/host_instance.hpp"

namespace inlay::host {
namespace {

class SmallGemm : SmallGemmBase {
 public:
  [[gnu::always_inline]] SmallGemm(const Call& call, const KernelSet& set,
                                   const KernelChoice& choice)
      : SmallGemmBase(call, set, choice.transposed), choice_(choice) {}

  /// Larger problems are faster with cache blocking, and perhaps threads.
  [[gnu::always_inline]] bool can_implement() const {
    constexpr double max_cycles = 20000;
    constexpr Index max_bytes = Index{768} << 10;
    constexpr Index max_a_bytes = Index{96} << 10;
    if (choice_.cycles > max_cycles || get_item_bytes() > max_bytes || !needs_no_tiles())
      return false;
    if (choice_.dot) {
      return problem.part == Part::full && a.col_stride == kernels.element_bytes &&
             b.col_stride == kernels.element_bytes && k <= max_kc / 2 * kernels.lanes;
    }
    if (k > max_kc / kernels.component_count) return false;
    if (!packs_a) return m * k * kernels.element_bytes <= max_a_bytes;
    return has_short_rows() || can_pack();
  }

  Plan get_plan() const { return make_plan(choice_.dot ? 4 : 2, get_workers()); }

  [[gnu::always_inline]] void run(const Space& space) {
    if (!choice_.dot && packs_a) return run_packed(space);
    const InstanceLock lock(space);
    if (choice_.dot) return run_dot_kernels();
    run_outer_kernels(get_params(false), a.data, get_panel_rows() * kernels.element_bytes);
  }

 private:
  bool has_short_rows() const {
    return n == 1 && k >= 2 && k <= KernelSet::max_short_row_length &&
           a.col_stride == kernels.element_bytes && a.row_stride == k * a.col_stride;
  }

  /// Short rows leave at most one panel to pack.
  Workers get_workers() const {
    if (choice_.dot || !packs_a) return {};
    return {1, static_cast<std::size_t>(has_short_rows() ? get_panel_bytes() : get_packed_bytes())};
  }

  [[gnu::noinline]] void run_packed(const Space& space) {
    static const std::string& label = *new std::string("inlay::gemm::small");
    for_each_task(label, space, get_workers(), 1, 1, [&](Index /*task*/, char* scratch) {
      if (has_short_rows()) multiply_short_rows();
      if (m == 0) return;
      pack(0, scratch);
      run_outer_kernels(get_params(true), scratch, get_panel_bytes());
    });
  }

  /// Multiplies the full register blocks without packing, and shrinks the problem to the remainder.
  void multiply_short_rows() {
    const Index height = Index{kernels.height} * kernels.lanes;
    const Index full_count = m >> __builtin_ctzll(height);
    if (full_count == 0) return;
    kernels.short_rows[k - 2](get_params(false),
                              {get_pointers(a.data, 0, 0),
                               {height * a.row_stride, 0, 0, height * c.row_stride},
                               0,
                               full_count,
                               static_cast<int>(height)});
    a.data += full_count * height * a.row_stride;
    c.data += full_count * height * c.row_stride;
    m -= full_count * height;
    vectors = count_vectors(m, kernels);
  }

  OperandSet<const char*, char*> get_pointers(const char* panel, Index i, Index j) const {
    return {panel, b.data + j * b.row_stride, nullptr,
            const_cast<char*>(c.data) + i * kernels.element_bytes + j * c.col_stride};
  }

  [[gnu::always_inline]] void run_outer_kernels(const MicrokernelParams& params, const char* panel,
                                                Index stride) const {
    if (problem.part != Part::full) return multiply_triangle(params, panel, stride);
    // A BatchLoop has less overhead per register block, but only one accumulator per result.
    if (vectors <= KernelSet::batch_loop_height &&
        (k <= 16 || vectors * n * kernels.component_count > 6)) {
      return kernels.batch_loop[get_batch_loop_width() - 1][vectors - 1](
          params, {get_pointers(panel, 0, 0), {}, 1, static_cast<int>(m), n, nullptr});
    }
    const Index height = Index{kernels.height} * kernels.lanes;
    const Index full_count = m >> __builtin_ctzll(height);
    multiply_panels(params, panel, stride, 0, full_count, height,
                    [&](Index cols) { return kernels.outer[cols - 1][kernels.height]; });
    const Index remainder = m - full_count * height;
    multiply_panels(params, panel + full_count * stride, 0, full_count * height,
                    remainder > 0 ? 1 : 0, remainder,
                    [&](Index cols) { return get_outer_kernel(remainder, cols); });
  }

  /// Skips the vectors outside the triangle. A register block ends where its panel of A does.
  [[gnu::noinline]] void multiply_triangle(MicrokernelParams params, const char* panels,
                                           Index stride) const {
    const Tile tile{0, 0, 0, m, n, k, 0, transposed ? transpose(problem.part) : problem.part};
    const Index height = Index{kernels.height} * kernels.lanes;
    for (Index j = 0, cols = 0; j < n; j += cols) {
      cols = get_next_width(n - j);
      const RowRange left = tile.get_stored_rows(j), right = tile.get_stored_rows(j + cols - 1);
      for (Index i = left.first & -Index{kernels.lanes}, rows = 0; i < right.end; i += rows) {
        const Index offset = i & (height - 1);
        rows = detail::min(height - offset, right.end - i);
        const char* const panel = panels + (i >> __builtin_ctzll(height)) * stride;
        Strip strip{get_pointers(panel + offset * kernels.element_bytes, i, j),
                    {},
                    0,
                    1,
                    static_cast<int>(rows)};
        const Microkernel kernel = get_outer_kernel(rows, cols);
        if (i >= right.first && i + rows <= left.end) {
          kernel(params, strip);
        } else {
          multiply_across_diagonal(kernel, params, strip, tile, i, j, cols, kernels.element_bytes);
        }
      }
    }
  }

  [[gnu::always_inline]] void run_dot_kernels() const {
    const MicrokernelParams params = get_params(false);
    Index row = 0;
    const auto multiply_rows = [&](Index height, Index count,
                                   const auto& kernel) __attribute__((always_inline)) {
      multiply_panels(params, a.data + row * a.row_stride, height * a.row_stride, row, count,
                      height, kernel);
      row += count * height;
    };
    if (n == 1) {
      multiply_rows(kernels.tall_height, m >> __builtin_ctz(kernels.tall_height),
                    [&](Index) { return kernels.tall_dot[kernels.tall_height - 1]; });
    }
    multiply_rows(kernels.height, (m - row) >> __builtin_ctz(kernels.height),
                  [&](Index cols) { return kernels.dot[cols - 1][kernels.height - 1]; });
    const Index remainder = m - row;
    multiply_rows(remainder, remainder > 0 ? 1 : 0,
                  [&](Index cols) { return kernels.dot[cols - 1][remainder - 1]; });
  }

  /// Multiplies `count` panels of `rows` rows each, from row `i`, by all columns of B.
  template <class Kernel>
  [[gnu::always_inline]] void multiply_panels(const MicrokernelParams& params, const char* panel,
                                              Index stride, Index i, Index count, Index rows,
                                              const Kernel& kernel) const {
    if (count == 0) return;
    const Index width = kernels.width;
    Index j = 0;
    if (count == 1 && n > 3 * width) {
      const Index tiles = (n - 1) / width - 1;
      kernel(width)(params, {get_pointers(panel, i, 0),
                             {0, width * b.row_stride, 0, width * c.col_stride},
                             0,
                             tiles,
                             static_cast<int>(rows)});
      j = tiles * width;
    }
    for (Index cols = 0; j < n; j += cols) {
      cols = get_next_width(n - j);
      kernel(cols)(params, {get_pointers(panel, i, j),
                            {stride, 0, 0, rows * kernels.element_bytes},
                            0,
                            count,
                            static_cast<int>(rows)});
    }
  }

  const KernelChoice& choice_;
};

}  // namespace

bool try_small_gemm(const Call& call, const KernelSet& kernels, const KernelChoice& choice) {
  SmallGemm gemm(call, kernels, choice);
  if (!gemm.can_implement()) return false;
  gemm.run(call.space);
  return true;
}

std::optional<Plan> plan_small_gemm(const Call& call, const KernelSet& kernels,
                                    const KernelChoice& choice) {
  const SmallGemm gemm(call, kernels, choice);
  return gemm.can_implement() ? std::optional(gemm.get_plan()) : std::nullopt;
}

}  // namespace inlay::host
