#include "runtime/selection.hpp"

#include <algorithm>
#include <iostream>
#include <mutex>
#include <set>
#include <sstream>

#include "inlay/component_registry.hpp"
#include "runtime/candidate_list.hpp"

namespace inlay {

/// A linked list, newest first. No entry is ever changed or freed, so readers take no lock.
struct CacheEntry {
  const Device* device;
  std::size_t registry_size;
  CandidateList list;
  const CacheEntry* next;
};

namespace {

std::atomic<RegistryLookup> registry_lookup{nullptr};

const Registry& get_registry(const AnyCall& call) {
  const RegistryLookup lookup = registry_lookup;
  const Registry* const registry = lookup != nullptr ? lookup(call.space) : nullptr;
  return registry != nullptr ? *registry : Registry::global();
}

const AllocationFailure* find_failure(const AllocationFailures& failures,
                                      const AnyComponent& component) {
  const auto found = std::ranges::find(failures, &component, &AllocationFailure::component);
  return found == failures.end() ? nullptr : &*found;
}

std::string explain_rejection(const AnyComponent& component, const AnyComponent* selected,
                              const AnyCall& call, const AllocationFailures& failures) {
  if (const auto* failure = find_failure(failures, component)) return "failed: " + failure->message;
  if (const auto reason = get_registry(call).find_mismatch(component, call)) return *reason;
  if (is_listed(component.path, call.settings->exclude)) return "is excluded by the settings";
  if (is_disabled(component, call)) return "is disabled, because it failed its self-test";
  if (const Need* preference = find_unmet(component.preferences, call)) {
    return "matches, but prefers " + preference->describe(call);
  }
  if (component.rank >= selected->rank) return "matches, but " + selected->path + " is pinned";
  return detail::text("matches, but its rank ", component.rank, " is under ", selected->rank);
}

/// Whether `component` is for the call's operation, routine and type.
bool is_relevant(const AnyComponent& component, const AnyCall& call) {
  if (component.operation != call.get_operation()) return false;
  const auto is_routine_or_type = [](const std::string& text, const char* prefix) {
    return text.starts_with(detail::text(prefix, need::routine.name, ' ')) ||
           text.starts_with(detail::text(prefix, need::type.name, ' '));
  };
  const auto mismatch = get_registry(call).find_mismatch(component, call);
  if (mismatch && is_routine_or_type(*mismatch, "needs ")) return false;
  // The mismatch names only the first unmet need.
  return std::ranges::none_of(component.needs, [&](const Need& need) {
    return is_routine_or_type(need.description, "") && !need.is_met(call);
  });
}

std::string describe_device(const Device& device) {
  return detail::text("on ", device.name, " (", device.architecture, ')');
}

std::string describe_run(const AnyComponent& component, const std::optional<Plan>& plan) {
  return component.path + " runs" + (plan ? detail::text(": ", *plan) : "");
}

[[gnu::noinline]] const CandidateList& add_cache_entry(CandidateCache& cache, const AnyCall& call) {
  const Registry& registry = Registry::global();
  auto* const entry =
      new CacheEntry{call.device, registry.size(), registry.get_candidates(call), cache.load()};
  while (!cache.compare_exchange_weak(entry->next, entry)) {
  }
  return entry->list;
}

const CandidateList* find_cached_candidates(const CandidateCache& cache, const AnyCall& call) {
  const std::size_t registry_size = Registry::global().size();
  for (const CacheEntry* entry = cache.load(); entry != nullptr; entry = entry->next) {
    if (entry->device == call.device && entry->registry_size == registry_size) return &entry->list;
  }
  return nullptr;
}

[[gnu::always_inline]] inline const AnyComponent* select_from(const CandidateList& list,
                                                              const AnyCall& call,
                                                              const AllocationFailures& failures,
                                                              PlanStorage& plan) {
  const auto is_allowed = [&](const AnyComponent& component) {
    return !is_listed(component.path, call.settings->exclude) && !is_disabled(component, call) &&
           find_failure(failures, component) == nullptr;
  };
  if (!call.settings->pin.empty()) {
    const auto is_pinned = [&](const AnyComponent& component) {
      return is_allowed(component) && is_listed(component.path, call.settings->pin);
    };
    if (const AnyComponent* component = list.find(call, is_pinned, plan)) return component;
  }
  return list.find(call, is_allowed, plan);
}

[[gnu::always_inline]] inline const AnyComponent* select_tested_from(const CandidateList& list,
                                                                     const AnyCall& call,
                                                                     SelfTest self_test,
                                                                     AllocationFailures& failures,
                                                                     PlanStorage& plan) {
  while (true) {
    const AnyComponent* component = select_from(list, call, failures, plan);
    try {
      if (component == nullptr || passes_self_test(*component, call, self_test)) return component;
    } catch (const WorkspaceUnavailable& error) {
      failures.push_back({component, detail::text("its self-test had ", error.what())});
    }
  }
}

/// The cache is keyed on the address of the Device, so a temporary one must stay out of it.
[[gnu::noinline]] const AnyComponent* select_uncached(const AnyCall& call, CandidateCache& cache,
                                                      SelfTest self_test,
                                                      AllocationFailures& failures,
                                                      PlanStorage& plan) {
  const Registry& registry = get_registry(call);
  if (&registry != &Registry::global()) {
    return select_from(registry.get_candidates(call), call, failures, plan);
  }
  return select_tested_from(
      is_running_self_test() ? registry.get_candidates(call) : add_cache_entry(cache, call), call,
      self_test, failures, plan);
}

}  // namespace

void set_registry_lookup(RegistryLookup lookup) { registry_lookup = lookup; }

const AnyComponent* select(const AnyCall& call, const AllocationFailures& failures) {
  PlanStorage plan;
  return select_from(get_registry(call).get_candidates(call), call, failures, plan);
}

const AnyComponent* select_tested(const AnyCall& call, CandidateCache& cache, SelfTest self_test,
                                  AllocationFailures& failures, PlanStorage& plan) {
  const CandidateList* const list = find_cached_candidates(cache, call);
  if (list == nullptr) return select_uncached(call, cache, self_test, failures, plan);
  return select_tested_from(*list, call, self_test, failures, plan);
}

std::string explain_selection(const AnyCall& call, const AllocationFailures& failures) {
  std::ostringstream text;
  text << call << "\n  " << describe_device(*call.device) << "\n  ";
  const AnyComponent* selected = select(call, failures);
  text << (selected == nullptr ? "no component runs"
                               : describe_run(*selected, selected->describe(call)))
       << '\n';
  for (const auto& component : get_registry(call).get_components()) {
    if (component.get() == selected || !is_relevant(*component, call)) continue;
    text << "  " << component->path << ' '
         << explain_rejection(*component, selected, call, failures) << '\n';
  }
  return text.str();
}

void log_selection(const AnyCall& call, const AnyComponent& component, const PlanStorage& plan,
                   const AllocationFailures& failures) {
  static std::mutex mutex;
  static auto& logged = *new std::set<std::pair<std::string, const AnyComponent*>>;
  std::string line = detail::text("inlay: ", call, "; ", describe_device(*call.device), ' ');
  const std::lock_guard lock(mutex);
  if (!logged.emplace(line, &component).second) return;
  line += describe_run(component, component.describe(call, plan));
  for (const auto& [failed, message] : failures)
    line += "; " + failed->path + " failed: " + message;
  std::cerr << line + '\n';
}

}  // namespace inlay
