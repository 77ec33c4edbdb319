#include "routines/mixed_gemm/host/components.hpp"

#include "routines/gemm/adapter.hpp"
#include "routines/gemm/host/gemm.hpp"
#include "routines/mixed_gemm/host/gemv.hpp"
#include "routines/mixed_gemm/registration.hpp"
#include "routines/mixed_gemm/routine_traits.hpp"
#include "runtime/host_threads.hpp"
#include "runtime/simd_targets.hpp"

namespace inlay {
namespace {

struct HostMixedBackend {
  static constexpr const char* name_prefix = "";
  static constexpr std::size_t max_workspace_bytes = std::size_t{8} << 20;
  static constexpr Index min_blocked_work = 128;

  static Need get_need() { return need::backend == Backend::host; }

  /// Calls `body(first, end)` on ranges that cover `count` elements, each of which takes `cycles`.
  template <class Body>
  static void for_each_range(const Space& space, Index count, double cycles, const Body& body) {
    static const std::string& label = *new std::string("inlay::gemm mixed");
    const int thread_count = host::choose_thread_count(space, cycles * static_cast<double>(count));
    const Index length = detail::ceil_div(count, thread_count);
    host::for_each_task(label, space, {thread_count}, thread_count, 1, [&](Index task, char*) {
      body(task * length, detail::min((task + 1) * length, count));
    });
  }

  template <class From, class To>
  static void convert(const Context& context, const Conversion& conversion) {
    const Index row_count = conversion.rows;
    for_each_range(context.space, row_count * conversion.cols, 3, [&](Index first, Index end) {
      const kernels::ConversionElement<From, To> element(conversion);
      for (Index j = first / row_count; j * row_count < end; ++j) {
        const Index end_row = detail::min(row_count, end - j * row_count);
        for (Index i = detail::max<Index>(first - j * row_count, 0); i < end_row; ++i) {
          element.to.store(i, j, element.load(i, j));
        }
      }
    });
  }

  template <class C>
  static void run_direct(const BasicCall<MixedProblem>& call) {
    const MixedProblem& problem = call.problem;
    const kernels::DirectElement<C> compute_element(problem);
    for_each_range(call.space, problem.m() * problem.n(), 4. * static_cast<double>(problem.k() + 4),
                   [&](Index first, Index end) {
                     for (Index index = first; index < end; ++index) compute_element(index);
                   });
  }
};

}  // namespace

void RoutineTraits<MixedProblem>::add_host_components(Registry& registry) {
  add_mixed_components<HostMixedBackend>(registry);
  for_each_simd_target([&]<class Isa>(const char* name, int rank, const Needs& needs) {
    registry.add(PlannedComponent<host::WideningGemvKernel>{
        {detail::text("mixed_gemm.f64.gemv_", name), 100 + rank, needs},
        {host::get_widening_kernels<Isa>()}});
  });
}

void host::add_widening_gemm(Registry& registry, const char* name, int rank, const Needs& needs,
                             const KernelSet& double_kernels, Pack widening_pack) {
  const auto kernels = std::make_shared<KernelSet>(double_kernels);
  kernels->input_bytes = sizeof(float);
  kernels->pack = widening_pack;
  const std::string path = detail::text("mixed_gemm.f64.", name);
  const BasicComponent<Problem> product{
      path, rank, needs, [kernels](const Call& call) { gemm(call, *kernels); },
      [kernels](const Call& call) { return plan_gemm(call, *kernels); }};
  registry.insert(std::make_shared<GemmAdapter<MixedProblem, &to_mixed_product>>(
      path, std::make_shared<detail::FunctionComponent<Problem>>(product)));
}

}  // namespace inlay
