// Plans the host factorizations: SIMD kernels on the panels of the recursive drivers.

#include <optional>

#include "routines/factorization/host/kernels.hpp"
#include "routines/factorization/recursion.hpp"
#include "routines/factorization/routine_traits.hpp"
#include "routines/triangular/host/scratch.hpp"
#include "runtime/deep_stack.hpp"
#include "runtime/host_threads.hpp"
#include "runtime/simd_targets.hpp"

namespace inlay {
namespace factorization {
namespace {

/// A panel stays in L2, unless it is so tall that narrower ones would leave GEMM too short a k.
constexpr Index max_cholesky_order = 192;
constexpr Index max_lu_bytes = 327680;
constexpr Index min_lu_width = 32;

constexpr std::size_t page_bytes = 4096;

HostMatrix make_host_matrix(const Matrix& x) {
  const auto element_bytes = static_cast<Index>(size_of(x.type));
  return {static_cast<char*>(x.data), x.row_stride * element_bytes, x.col_stride * element_bytes,
          x.rows, x.cols};
}

HostPivots make_host_pivots(const Matrix& pivots) {
  return {pivots.empty() ? nullptr : static_cast<int*>(pivots.data), pivots.row_stride};
}

/// The scratch of the panel kernels, which run on one thread, and the status that they report.
class PanelRunner {
 public:
  /// It gets less than `scratch_bytes` if that exceeds half the workspace cap or cannot be
  /// allocated, and reserves what it gets in `context`.
  PanelRunner(Context& context, Index scratch_bytes, const Matrix& info)
      : space_(context.space), info_(get_info_pointer(info)) {
    const std::size_t max_bytes = context.workspace_cap / 2 / page_bytes * page_bytes;
    worker_.scratch_bytes = detail::max(detail::min<std::size_t>(scratch_bytes, max_bytes),
                                        host::max_stack_scratch_bytes);
    if (!triangular::try_acquire_scratch(workspace_, space_, worker_))
      worker_.scratch_bytes = host::max_stack_scratch_bytes;
    context.reserve_workspace(worker_.get_workspace_bytes());
  }

  bool has_capacity(Index scratch_bytes) const {
    return static_cast<std::size_t>(scratch_bytes) <= worker_.scratch_bytes;
  }

  /// `factor(scratch)` returns the status of the panel that starts at column `offset`.
  template <class Factor>
  void run_panel(Index offset, const Factor& factor) const {
    static const std::string& label = *new std::string("inlay::factor_panel");
    host::for_each_task(label, space_, worker_, 1, 1, [&](Index /*task*/, char* scratch) {
      const Index status = factor(scratch);
      if (info_ != nullptr && !has_failed_)
        *info_ = static_cast<int>(status == 0 ? 0 : offset + status);
      has_failed_ = has_failed_ || status != 0;
    });
  }

  bool has_failed() const { return has_failed_; }

 private:
  const host::DeepStackScope deep_stack_;
  const Space space_;
  host::Workers worker_;
  std::optional<Workspace> workspace_;
  int* const info_;
  mutable bool has_failed_ = false;
};

class SimdCholesky final : public CholeskyKernels {
 public:
  SimdCholesky(const HostKernels& kernels, const PanelRunner& runner, Index max_order)
      : kernels_(kernels), runner_(runner), max_order_(max_order) {}

  Index get_panel_width(Index /*row_count*/) const override { return max_order_; }

  bool factor_panel(const Matrix& panel, Index offset) const override {
    runner_.run_panel(offset, [&](char* scratch) {
      return kernels_.factor_cholesky(make_host_matrix(panel), scratch);
    });
    return !runner_.has_failed();
  }

 private:
  const HostKernels& kernels_;
  const PanelRunner& runner_;
  Index max_order_;
};

void run_on_host(const BasicCall<CholeskyProblem>& call, const HostKernels& kernels) {
  Index max_order = detail::min(call.problem.a.rows, max_cholesky_order);
  Context context = call;
  const PanelRunner runner(context, kernels.get_cholesky_scratch_bytes(max_order),
                           call.problem.info);
  while (!runner.has_capacity(kernels.get_cholesky_scratch_bytes(max_order))) max_order /= 2;
  factor_recursively(context, call.problem, SimdCholesky(kernels, runner, max_order));
}

void run_row_swaps(const Space& space, const HostKernels& kernels, const RowSwaps& swaps,
                   const Matrix& matrix, int* info) {
  static const std::string& label = *new std::string("inlay::swap_rows");
  constexpr Index column_alignment = 16;
  const double cycles_per_element = matrix.row_major() ? 1 : 4;
  const Index count = swaps.pivots.empty() ? 0 : swaps.count;
  const int thread_count =
      host::choose_thread_count(space, cycles_per_element * count * matrix.cols);
  const Index share =
      detail::round_up(detail::ceil_div(matrix.cols, thread_count), column_alignment);
  const auto swap_share = [&](Index task, char* /*scratch*/) {
    if (task == 0 && info != nullptr) *info = 0;
    kernels.swap_rows(make_host_matrix(matrix.block(0, task * share, matrix.rows, share)),
                      make_host_pivots(swaps.pivots),
                      swaps.first + (swaps.is_reversed ? count - 1 : 0), count,
                      swaps.is_reversed ? -1 : 1);
  };
  host::for_each_task(label, space, {thread_count}, detail::ceil_div(matrix.cols, share), 1,
                      swap_share);
}

class SimdRowSwapper final : public RowSwapper {
 public:
  SimdRowSwapper(const Space& space, const HostKernels& kernels)
      : space_(space), kernels_(kernels) {}

  void swap_rows(const RowSwaps& swaps, const Matrix& x, int* info) const override {
    run_row_swaps(space_, kernels_, swaps, x, info);
  }

 private:
  const Space& space_;
  const HostKernels& kernels_;
};

void run_on_host(const BasicCall<FactoredSolveProblem>& call, const HostKernels& kernels) {
  solve_with_factors(call, call.problem, SimdRowSwapper(call.space, kernels));
}

class SimdLu final : public LuKernels {
 public:
  SimdLu(const BasicCall<LuProblem>& call, const HostKernels& kernels, const PanelRunner& runner)
      : call_(call), kernels_(kernels), runner_(runner) {}

  Index get_panel_width(Index row_count) const override {
    Index width = detail::min(row_count, call_.problem.a.cols);
    while (width > block_width && !fits_scratch(row_count, width))
      width = detail::max<Index>(width * 7 / 8 / block_width, 1) * block_width;
    return width;
  }

  void factor_panel(const Matrix& panel, Index offset) const override {
    const HostPivots pivots =
        make_host_pivots(call_.problem.pivots.block(offset, 0, panel.cols, 1));
    runner_.run_panel(offset, [&](char* scratch) {
      return kernels_.factor_lu(make_host_matrix(panel), pivots, offset,
                                fits_scratch(panel.rows, panel.cols) ? scratch : nullptr);
    });
  }

  void swap_rows(const RowSwaps& swaps, const Matrix& x, int* info) const override {
    run_row_swaps(call_.space, kernels_, swaps, x, info);
  }

 private:
  bool fits_scratch(Index row_count, Index width) const {
    return runner_.has_capacity(kernels_.get_lu_scratch_bytes(row_count, width));
  }

  const BasicCall<LuProblem>& call_;
  const HostKernels& kernels_;
  const PanelRunner& runner_;
};

void run_on_host(const BasicCall<LuProblem>& call, const HostKernels& kernels) {
  const LuProblem& problem = call.problem;
  const Index rows = problem.a.rows, cols = detail::min(rows, problem.a.cols);
  const Index scratch_bytes =
      detail::min(kernels.get_lu_scratch_bytes(rows, cols),
                  detail::max(max_lu_bytes, kernels.get_lu_scratch_bytes(rows, min_lu_width)));
  Context context = call;
  const PanelRunner runner(context, scratch_bytes, problem.info);
  const SimdLu lu(call, kernels, runner);
  factor_recursively(context, problem, lu);
  if (!problem.b.empty() && !runner.has_failed())
    solve_with_factors(context, make_solve_problem(problem), lu);
}

template <class Op>
void add_simd_components(Registry& registry) {
  for_each_simd_target([&]<class Isa>(const char* name, int rank, const Needs& needs) {
    for (const Type type : blas_types) {
      const HostKernels* kernels = &get_host_kernels<Isa>(static_cast<int>(type));
      registry.add<Op>({detail::text(RoutineTraits<Op>::family, '.', type, '.', name), rank, needs,
                        [kernels](const BasicCall<Op>& call) { run_on_host(call, *kernels); }});
    }
  });
}

}  // namespace
}  // namespace factorization

void RoutineTraits<CholeskyProblem>::add_host_components(Registry& registry) {
  factorization::add_simd_components<CholeskyProblem>(registry);
}

void RoutineTraits<LuProblem>::add_host_components(Registry& registry) {
  factorization::add_simd_components<LuProblem>(registry);
}

void RoutineTraits<FactoredSolveProblem>::add_host_components(Registry& registry) {
  factorization::add_simd_components<FactoredSolveProblem>(registry);
}

}  // namespace inlay
