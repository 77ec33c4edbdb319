// Explains why a call stays with Kokkos Kernels.

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>

#include "inlay/audit/call.hpp"
#include "report.hpp"
#include "runtime/report.hpp"

namespace inlay::audit {
namespace {

std::string get_type_name(const std::type_info& type) {
  const auto release = [](char* name) { std::free(name); };
  const std::unique_ptr<char, decltype(release)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), release);
  return name != nullptr ? name.get() : type.name();
}

/// "dot(int*, int*) on OpenMP"
std::string format_signature(const InterceptedCall& call) {
  std::string views;
  for (const ViewArgument& view : call.views) {
    if (!views.empty()) views += ", ";
    views += get_type_name(*view.element_type) + std::string(view.rank, '*');
  }
  return detail::text(call.routine, '(', views, ") on ", call.space_name);
}

std::string explain_unserved(const InterceptedCall& call) {
  if (!call.is_replaced_space) return detail::text("unsupported execution space ", call.space_name);
  for (const ViewArgument& view : call.views) {
    if (!view.has_served_layout) return "unsupported layout " + get_type_name(*view.layout);
  }
  // Beside other Views, integers are usually pivots or indices.
  const bool has_only_integers =
      std::ranges::all_of(call.views, &ViewArgument::has_integer_elements);
  const std::type_info* previous_type = nullptr;
  bool has_mixed_types = false;
  for (const ViewArgument& view : call.views) {
    if (view.has_integer_elements && !has_only_integers) continue;
    if (!view.has_served_elements) {
      return "unsupported element type " + get_type_name(*view.element_type);
    }
    if (previous_type != nullptr && *previous_type != *view.element_type) has_mixed_types = true;
    previous_type = view.element_type;
  }
  return has_mixed_types
             ? "unsupported combination of element types"
             : "unsupported element type, rank, memory space or factor for this routine";
}

}  // namespace

void run_unserved(const InterceptedCall& call, bool has_routine) {
  const double seconds = measure_seconds(call.space, call.run_kokkos_kernels);
  add_unserved_call(format_signature(call),
                    has_routine ? explain_unserved(call) : "the routine stays with Kokkos Kernels",
                    seconds);
}

}  // namespace inlay::audit
