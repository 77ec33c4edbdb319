#include "routines/syrk/host/tall.hpp"

#include <algorithm>
#include <optional>

#include "inlay/detail/type_dispatch.hpp"
#include "inlay/workspace.hpp"
#include "routines/syrk/host/tall_kernel.hpp"
#include "routines/syrk/merge.hpp"
#include "routines/syrk/product.hpp"
#include "runtime/host_instance.hpp"
#include "runtime/host_threads.hpp"
#include "runtime/simd_targets.hpp"

namespace inlay::gram {
namespace {

/// Each task has a range of k and its own sums. They do not depend on the number of threads.
struct TallPlan {
  Index task_length, task_count;
  Index sum_stride;  ///< In doubles, from one task to the next

  std::size_t get_workspace_bytes() const { return sizeof(double) * task_count * sum_stride; }
};

template <class T>
struct TallKernel {
  using Op = SyrkProblem;
  using Real = kernels::RealOf<T>;
  static constexpr Index component_count = kernels::Number<T>::component_count;
  static constexpr const char* requirement =
      "n <= 64, contiguous rows of A, and a workspace_cap that holds partial sums";

  void (*add_products)(const TallVectors<Real>&, Pairing, double*);

  static std::optional<TallPlan> make_plan(const BasicCall<Op>& call) {
    constexpr Index max_order = 64, max_task_count = 256, min_task_length = 1536;
    const Index n = call.problem.n(), k = call.problem.k();
    if (n > max_order || k == 0 || call.problem.a.col_stride != 1) return std::nullopt;
    const Index length = detail::round_up(detail::ceil_div(k, max_task_count), min_task_length);
    const TallPlan plan{length, detail::ceil_div(k, length),
                        detail::round_up(component_count * n * (n + 1) / 2, 16)};
    if (plan.get_workspace_bytes() > call.workspace_cap) return std::nullopt;
    return plan;
  }

  static Plan describe(const BasicCall<Op>& call, const TallPlan& plan) {
    return {.tile_m = call.problem.n(),
            .tile_n = call.problem.n(),
            .tile_k = plan.task_length,
            .parts = static_cast<int>(plan.task_count),
            .workspace_bytes = plan.get_workspace_bytes()};
  }

  void run(const BasicCall<Op>& call, const TallPlan& plan) const {
    static const std::string& label = *new std::string("inlay::syrk");
    const SyrkProblem& problem = call.problem;
    const Index n = problem.n(), k = problem.k();
    const Pairing pairing = component_count == 1   ? Pairing::real
                            : problem.is_hermitian ? Pairing::conjugate_first
                                                   : Pairing::complex;
    const Workspace workspace(call.space, plan.get_workspace_bytes());
    double* const sums = workspace.data<double>();
    const double cycles = static_cast<double>(k * n * (n + 8) * component_count) * sizeof(T) / 128;
    const int thread_count = static_cast<int>(
        std::min<Index>(plan.task_count, host::choose_thread_count(call.space, cycles)));
    // One range of tasks for each thread keeps its rows in that thread's cache between calls.
    host::for_each_task(
        label, call.space, {thread_count}, thread_count, 1, [&](Index thread, char*) {
          const Index end = plan.task_count * (thread + 1) / thread_count;
          for (Index task = plan.task_count * thread / thread_count; task < end; ++task) {
            const Index first = task * plan.task_length,
                        length = std::min(plan.task_length, k - first);
            double* const task_sums = sums + task * plan.sum_stride;
            std::fill_n(task_sums, plan.sum_stride, 0.);
            add_products({static_cast<const Real*>(problem.a.data) + component_count * first, n,
                          component_count * length, component_count * problem.a.row_stride},
                         pairing, task_sums);
          }
        });
    run_with_diagonal_rule(call, [&] {
      const host::InstanceLock lock(call.space);
      add_partial_sums(plan, sums);
      store_triangle(problem, sums);
    });
  }

 private:
  /// In a binary tree, into those of the first task.
  static void add_partial_sums(const TallPlan& plan, double* sums) {
    for (Index distance = 1; distance < plan.task_count; distance *= 2) {
      for (Index task = 0; task + distance < plan.task_count; task += 2 * distance) {
        double* const target = sums + task * plan.sum_stride;
        const double* const source = target + distance * plan.sum_stride;
        for (Index e = 0; e < plan.sum_stride; ++e) target[e] += source[e];
      }
    }
  }

  static void store_triangle(const SyrkProblem& problem, const double* sums) {
    const kernels::MergeElement<T> element(
        {problem.c, problem.c, {}, problem.alpha, problem.beta, problem.part});
    const bool is_upper = problem.part == Part::upper;
    const bool conjugates = problem.a.conjugate != (problem.is_hermitian && is_upper);
    const Index n = problem.n(), imaginary_offset = (component_count - 1) * n * (n + 1) / 2;
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i <= j; ++i, ++sums) {
        const T sum = kernels::Number<T>::from_components(
            static_cast<Real>(*sums), static_cast<Real>(sums[imaginary_offset]));
        element.store_direct(is_upper ? i : j, is_upper ? j : i,
                             kernels::conjugate_if(conjugates, sum));
      }
    }
  }
};

}  // namespace

void add_tall_components(Registry& registry) {
  const Need has_long_k = need::that<SyrkProblem>(
      "k >= 128", [](const BasicCall<SyrkProblem>& call) { return call.problem.k() >= 128; });
  for_each_blas_type([&]<class T>(T /*zero*/) {
    for_each_simd_target([&]<class Isa>(const char* name, int rank, const Needs& needs) {
      // Just above the GEMM kernels of the same instruction set.
      registry.add(PlannedComponent<TallKernel<T>>{
          {detail::text("syrk.", type_of<T>, ".tall_", name), rank + 5, needs, {has_long_k}},
          {&add_inner_products<Isa, kernels::RealOf<T>>}});
    });
  });
}

}  // namespace inlay::gram
