#include "routines/syrk/compositions.hpp"

#include <cmath>
#include <optional>

#include "inlay/workspace.hpp"
#include "routines/gemm/gpu/skinny/plan.hpp"
#include "routines/gemm/gpu/tiled/component.hpp"
#include "routines/gemm/tile_grid.hpp"
#include "routines/syrk/product.hpp"

namespace inlay {

// In a unity build, this keeps dispatch.cpp's definition from instantiating it.
extern template struct detail::Dispatcher<Problem>;

namespace {

/// Above GEMM's own kernels, and below the vendor's, which are preferred only on unmeasured
/// devices.
constexpr int composition_rank = 800;

Matrix make_sums_like(const Matrix& c, const Workspace& workspace) {
  return {workspace.data<void>(), c.rows, c.cols, 1, c.rows, false, c.type};
}

/// A GEMM of a matrix with its own transpose. syrk computes the lower triangle, and a Merge
/// completes C. C need not be symmetric on entry, so unless beta is zero the sums go to workspace,
/// in square blocks.
struct GramKernel {
  using Op = Problem;
  static constexpr const char* requirement = "beta = 0, or a workspace_cap for 512 x 512 sums";

  MergeFunction merge;
  Index max_block_extent;

  std::optional<Plan> make_plan(const Call& call) const {
    const Problem& problem = call.problem;
    const Index n = problem.n();
    if (problem.beta.is(0)) return Plan{.tile_m = n, .tile_n = n, .tile_k = problem.k()};
    // The nested products keep half of the cap.
    const std::size_t max_count = call.workspace_cap / 2 / size_of(problem.c.type);
    const Index max_extent =
        detail::min(max_block_extent, static_cast<Index>(std::sqrt(max_count)));
    if (max_extent < detail::min<Index>(n, 512)) return std::nullopt;
    const Index balanced =
        detail::round_up(detail::ceil_div(n, detail::ceil_div(n, max_extent)), 128);
    const Index extent = detail::min(n, detail::min(balanced, max_extent));
    return Plan{.tile_m = extent,
                .tile_n = extent,
                .tile_k = problem.k(),
                .workspace_bytes = size_of(problem.c.type) * extent * extent};
  }

  static Plan describe(const Call& /*call*/, const Plan& plan) { return plan; }

  void run(const Call& call, const Plan& plan) const {
    const Problem problem = to_column_major(call.problem);
    if (problem.beta.is(0)) return run_in_place(call, problem);
    const Workspace workspace(call.space, plan.workspace_bytes);
    Context context = call;
    context.reserve_workspace(plan.workspace_bytes);
    const Index extent = plan.tile_m;
    for (Index col = 0; col < problem.n(); col += extent) {
      for (Index row = col; row < problem.n(); row += extent) {
        const Problem block = kernels::get_product_block(problem, row, col, extent, extent);
        const Matrix sums = make_sums_like(block.c, workspace);
        if (row == col) {
          compute_lower_triangle(context, block, {1}, sums);
        } else {
          inlay::run(context, Problem{problem.caller, block.a, block.b, sums, {1}, {}});
        }
        merge(context,
              {sums, block.c, problem.c.transposed().block(row, col, extent, extent), problem.alpha,
               problem.beta, row == col ? Part::lower : Part::full, is_hermitian(problem)});
      }
    }
  }

 private:
  static bool is_hermitian(const Problem& problem) {
    return is_complex(problem.c.type) && problem.a.conjugate != problem.b.conjugate;
  }

  static void compute_lower_triangle(const Context& context, const Problem& problem, Scalar alpha,
                                     const Matrix& sums) {
    inlay::run(context,
               SyrkProblem{
                   problem.caller, problem.a, sums, alpha, {}, Part::lower, is_hermitian(problem)});
  }

  /// A complex alpha times a Hermitian matrix is not Hermitian, so the Merge applies it.
  void run_in_place(const Context& context, const Problem& problem) const {
    const bool defers_alpha = is_hermitian(problem) && problem.alpha.imag != 0;
    compute_lower_triangle(context, problem, defers_alpha ? Scalar{1} : problem.alpha, problem.c);
    merge(context, {problem.c,
                    defers_alpha ? problem.c : Matrix(),
                    problem.c.transposed(),
                    defers_alpha ? problem.alpha : Scalar{1},
                    {},
                    Part::lower,
                    is_hermitian(problem)});
  }
};

/// A small C over a long k is bound by reading A, which GEMM's streaming kernels do best. They
/// compute all of C into workspace.
struct FullProductKernel {
  using Op = SyrkProblem;
  static constexpr const char* requirement = "a workspace_cap that holds C";

  MergeFunction merge;

  static std::optional<Plan> make_plan(const BasicCall<Op>& call) {
    const SyrkProblem& problem = call.problem;
    const std::size_t bytes = size_of(problem.c.type) * problem.n() * problem.n();
    if (bytes > call.workspace_cap) return std::nullopt;
    return Plan{.tile_m = problem.n(),
                .tile_n = problem.n(),
                .tile_k = problem.k(),
                .workspace_bytes = bytes};
  }

  static Plan describe(const BasicCall<Op>& /*call*/, const Plan& plan) { return plan; }

  void run(const BasicCall<Op>& call, const Plan& plan) const {
    const Problem product = to_column_major(to_triangle_product(call.problem));
    const Workspace workspace(call.space, plan.workspace_bytes);
    Context context = call;
    context.reserve_workspace(plan.workspace_bytes);
    const Matrix sums = make_sums_like(product.c, workspace);
    inlay::run(context, Problem{product.caller, product.a, product.b, sums, {1}, {}});
    run_with_diagonal_rule(call, [&] {
      merge(context, {sums, product.c, {}, product.alpha, product.beta, product.part});
    });
  }
};

/// Each GPU composition calls the other's routine, so this is a need of one, and its negation of
/// the other.
bool is_streamed(const Problem& product, const Context& context) {
  return product.n() == 1 ? product.k() >= 512
                          : planning::is_preferred_split_k_skinny(product, context);
}

/// From where half of the multiplications outweigh the Merge and the coarser tiles.
struct GramThreshold {
  Index n;
  double double_k, float_k;
  double beta_factor;  ///< On those two, if the Merge must read C
  double work;         ///< n^2 k, in real multiplications

  bool is_reached(const Call& call) const {
    const Problem& problem = call.problem;
    const Index factor = is_complex(problem.c.type) ? 2 : 1;
    const bool is_single = problem.c.type == Type::f32 || problem.c.type == Type::c32;
    const double min_k = (is_single ? float_k : double_k) * (problem.beta.is(0) ? 1 : beta_factor);
    return factor * problem.n() >= n && factor * problem.k() >= min_k &&
           problem.get_flop_count() >= 2 * work && call.settings->tile_m == 0 &&
           call.settings->split == 0;
  }
};

void add_gram(Registry& registry, const std::string& path, Needs needs, GramThreshold threshold,
              const GramKernel& kernel) {
  const Need is_large =
      need::that("a large product, and no tile or split",
                 [threshold](const Call& call) { return threshold.is_reached(call); });
  registry.add(
      PlannedComponent<GramKernel>{{path, composition_rank, std::move(needs), {is_large}}, kernel});
}

}  // namespace

void add_host_compositions(Registry& registry, Type type, MergeFunction merge) {
  const std::string family = detail::text("gemm.", type, ".gram");
  registry.add_family(
      family, {need::that("a B that is the transpose of A, and no signals", [](const Call& call) {
        return kernels::is_gram_product(call.problem) && call.problem.signals == nullptr;
      })});
  add_gram(registry, family + ".host", {need::backend == Backend::host}, {12, 128, 192, 3, 0x1p20},
           {merge, 1024});
}

void add_gpu_compositions(Registry& registry, Type type, MergeFunction merge) {
  const Need on_gpu = need::backend != Backend::host;
  const Need is_tiled = need::that("a C that is not streamed over a long k", [](const Call& call) {
    return !is_streamed(call.problem, call);
  });
  add_gram(registry, detail::text("gemm.", type, ".gram.gpu"), {on_gpu, is_tiled},
           {96, 320, 1024, 1.5, 0x1.8p29}, {merge, 4096});
  const Need has_long_k =
      need::that<SyrkProblem>("a small C and a long k", [](const BasicCall<SyrkProblem>& call) {
        return is_streamed(to_triangle_product(call.problem), call);
      });
  registry.add(PlannedComponent<FullProductKernel>{
      {detail::text("syrk.", type, ".full"), composition_rank, {on_gpu, has_long_k}}, {merge}});
}

}  // namespace inlay
