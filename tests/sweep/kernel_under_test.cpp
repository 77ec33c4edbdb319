#include "sweep/kernel_under_test.hpp"

#include <algorithm>
#include <ostream>
#include <set>

#include "inlay/detail/type_dispatch.hpp"
#include "operation_test_traits.hpp"
#include "runtime/builtin.hpp"
#include "runtime/candidate_list.hpp"
#include "runtime/self_test_runner.hpp"
#include "sweep/sweep.hpp"

namespace inlay::test {
namespace {

/// Calls `function` with a value of the component's operation, if that is one of the `Operations`.
template <class Function>
void with_operation(const AnyComponent& component, const Function& function) {
  for_each_operation([&](const auto& op) {
    if (component.operation == typeid(op)) function(op);
  });
}

struct KernelSearch {
  std::vector<KernelUnderTest> matched;
  std::vector<KernelUnderTest> unmatched;  ///< They meet only their cacheable needs
};

template <Operation Op>
void search_signature(const Target& target, Signature signature, KernelSearch& search) {
  const BasicCall<Op> call = target.make_call(TestTraits<Op>::make_problem(signature, {1, 1, 1}));
  for (const AnyComponent* component :
       target.get_registry().get_candidates(call).get_components()) {
    const KernelUnderTest kernel{signature, &target, component};
    Sweep<Op> sweep(kernel, Random(0));
    // Most components that tests add match only the calls of their own test.
    const int probe_count = is_builtin_path(component->path) ? 1000 : 10;
    bool is_matched = false;
    for (int probe = 0; probe < probe_count && !is_matched; ++probe) {
      is_matched = sweep.matches(sweep.make_case(make_probe_extents(sweep.random, kernel)));
    }
    (is_matched ? search.matched : search.unmatched).push_back(kernel);
  }
}

template <Operation Op>
void search_operation(const Targets& targets, KernelSearch& search) {
  for (const Target* target : targets) {
    for (int routine = 0; routine < std::ssize(Op::routine_names); ++routine) {
      for (const Type type : element_types) {
        search_signature<Op>(*target, {type, false, routine}, search);
        if (TestTraits<Op>::has_float_results && is_half(type)) {
          search_signature<Op>(*target, {type, true, routine}, search);
        }
      }
    }
  }
}

KernelSearch search_all_operations(const Targets& targets) {
  KernelSearch search;
  for_each_operation([&]<class Op>(const Op&) { search_operation<Op>(targets, search); });
  return search;
}

}  // namespace

std::string KernelUnderTest::get_name() const {
  std::string name = target->get_name() + '.' + component->path + '.';
  const auto append = [&](const auto& word) {
    if (name.find(detail::text('.', word, '.')) == std::string::npos)
      name += detail::text(word, '.');
  };
  append(type);
  with_operation(*component, [&]<class Op>(const Op&) { append(Op::routine_names[routine]); });
  if (float_result) append("to_f32");
  name.pop_back();
  std::ranges::replace(name, '.', '_');
  return name;
}

std::ostream& operator<<(std::ostream& stream, const KernelUnderTest& kernel) {
  return stream << kernel.component->path << " on " << kernel.target->get_name();
}

Extents make_probe_extents(RandomGenerator& random, const KernelUnderTest& kernel) {
  const auto make_extent = [&] {
    return random.log_between(1,
                              random.pick<Index>({2, 64, kernel.is_batched() ? 1 << 12 : 1 << 22}));
  };
  return {make_extent(), make_extent(), make_extent()};
}

bool can_alias(const Operand& input, const Operand& output) {
  const Matrix &x = *input.matrix, &y = *output.matrix;
  return !input.is_output() && input.indexing == Indexing::elementwise &&
         output.indexing == Indexing::elementwise && input.part == output.part && !x.empty() &&
         x.type == y.type && x.rows == y.rows && x.cols == y.cols;
}

bool has_finite_outputs(std::span<const Operand> operands) {
  bool result = true;
  for (const Operand& operand : operands) {
    if (!operand.is_output()) continue;
    const auto load = get_element_traits(operand.matrix->type).load;
    for_each_element(*operand.matrix, [&](Index i, Index j, Index, const std::byte* address) {
      if (!contains(operand.part, i, j)) return;
      result = result && std::isfinite(get_magnitude(load(address) / 2.));
    });
  }
  return result;
}

std::vector<KernelUnderTest> find_kernels(const Targets& targets) {
  return search_all_operations(targets).matched;
}

std::vector<KernelUnderTest> find_product_kernels(const Targets& targets) {
  KernelSearch search;
  search_operation<Problem>(targets, search);
  // These have no kernel of their own, but call syrk.
  std::erase_if(search.matched, [](const KernelUnderTest& kernel) {
    return kernel.component->path.find(".gram.") != std::string::npos;
  });
  return search.matched;
}

std::vector<KernelUnderTest> find_unbatched_kernels(const Targets& targets) {
  std::vector<KernelUnderTest> kernels = find_product_kernels(targets);
  std::erase_if(kernels, [](const KernelUnderTest& kernel) { return kernel.is_batched(); });
  return kernels;
}

std::vector<std::string> find_unswept_components(const Targets& targets) {
  const KernelSearch search = search_all_operations(targets);
  std::set<std::string> unswept;
  for (const KernelUnderTest& kernel : search.unmatched) {
    const std::string& path = kernel.component->path;
    // The host BLAS needs a parallel execution space, which is not a property of the device.
    if (path == "gemm.vendor.blas" && kernel.target->get_context().space.serial) continue;
    if (is_builtin_path(path)) unswept.insert(detail::text(kernel));
  }
  for (const KernelUnderTest& kernel : search.matched) unswept.erase(detail::text(kernel));
  for (const Target* target : targets) {
    for (const auto& component : target->get_registry().get_components()) {
      bool is_listed = false;
      with_operation(*component, [&](const auto&) { is_listed = true; });
      if (is_listed || !is_builtin_path(component->path)) continue;
      unswept.insert(component->path + ", whose operation is not in plugins/operations.hpp");
    }
  }
  return {unswept.begin(), unswept.end()};
}

SweepResults run_sweep(const KernelUnderTest& kernel, SweepBudget budget) {
  SweepResults results;
  with_operation(*kernel.component, [&]<class Op>(const Op&) {
    Sweep<Op> sweep(kernel, Random("generic " + kernel.get_name()));
    const auto make_extents = [&] {
      return TestTraits<Op>::make_random_extents(sweep.random, budget.max_size);
    };
    for (int index = 0; index < scaled(budget.case_count); ++index) {
      if (const auto test = sweep.find_case(make_extents)) sweep.run_case(*test, index == 0);
    }
    results = sweep.results;
  });
  return results;
}

std::optional<std::string> find_self_test_error(const KernelUnderTest& kernel) {
  std::optional<std::string> error = "its operation is not in plugins/operations.hpp";
  with_operation(*kernel.component, [&]<class Op>(const Op&) {
    Sweep<Op> sweep(kernel);
    const BasicCall<Op> call = sweep.make_call(sweep.make_case({1, 1, 1}));
    error = run_self_test<Op>(kernel.target->get_registry(), *kernel.component, call, call);
  });
  return error;
}

}  // namespace inlay::test
