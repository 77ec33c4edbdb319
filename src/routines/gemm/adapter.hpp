#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "inlay/component_registry.hpp"
#include "inlay/problem.hpp"

namespace inlay {

inline auto get_components_by_path(const Registry& registry) {
  std::map<std::string, std::shared_ptr<const AnyComponent>> components;
  for (const auto& component : registry.get_components()) components[component->path] = component;
  return components;
}

/// Presents a GEMM component as one of the operation `Op`, with the same kernels, rank, needs and
/// plans. `to_product` gives the Problem that the kernels get, which may be one that `run` rejects.
template <Operation Op, Problem (*to_product)(const Op&)>
class GemmAdapter : public AnyComponent {
 public:
  GemmAdapter(std::string adapted_path, std::shared_ptr<const AnyComponent> gemm)
      : AnyComponent({std::move(adapted_path), gemm->rank, adapt_needs(gemm->needs),
                      adapt_needs(gemm->preferences)},
                     typeid(Op)),
        gemm_(std::move(gemm)) {}

  bool make_plan(const AnyCall& call, PlanStorage& plan) const override {
    return gemm_->make_plan(adapt_call(call), plan);
  }

  std::string explain_decline(const AnyCall& call) const override {
    return gemm_->explain_decline(adapt_call(call));
  }

  void run(const AnyCall& call, const PlanStorage& plan) const override {
    gemm_->run(adapt_call(call), plan);
  }

  std::optional<Plan> describe(const AnyCall& call, const PlanStorage& plan) const override {
    return gemm_->describe(adapt_call(call), plan);
  }

 private:
  static Call adapt_call(const AnyCall& call) {
    return {call, to_product(call_cast<Op>(call).problem)};
  }

  static Needs adapt_needs(Needs adapted) {
    const auto adapt = [](auto& function) {
      if (!function) return;
      function = [given = function](const AnyCall& call) { return given(adapt_call(call)); };
    };
    for (Need& need : adapted) {
      adapt(need.is_met);
      adapt(need.describe_actual);
      need.operation = &typeid(Op);
    }
    return adapted;
  }

  std::shared_ptr<const AnyComponent> gemm_;
};

}  // namespace inlay
