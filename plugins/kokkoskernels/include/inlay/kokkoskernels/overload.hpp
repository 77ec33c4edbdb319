#pragma once

// The form of every overload in this directory. Each is more specialized than Kokkos Kernels' own,
// because it names its View types:
//
//   template <class ExecutionSpace, INLAY_EXPLICIT_VIEWS, class... X,
//             INLAY_SERVED_IF(inlay::detail::ReplacedSpace<ExecutionSpace>, ...)>
//   void name(const ExecutionSpace& space, const Kokkos::View<X...>& x) {
//     INLAY_SERVE(name, (space, x), inlay::run(inlay::space_of(space), ...));
//   }
//
// A form without an execution space has its own INLAY_SERVED_IF, and may just call the form above.

#include <type_traits>

#include "inlay/kokkoskernels/explicit_arguments.hpp"

namespace inlay::detail {

template <bool... conditions>
inline constexpr bool are_all_true = (conditions && ...);

}  // namespace inlay::detail

#define INLAY_LIST(...) __VA_ARGS__

/// The whole body of an overload: returns the value of the expression in the last argument.
/// `arguments` are all the parameters in parentheses, which an audit passes to Kokkos Kernels.
#define INLAY_SERVE(name, arguments, ...) INLAY_SERVE_TEMPLATE(name, (), arguments, __VA_ARGS__)

#ifdef INLAY_AUDIT_BUILD
#include "inlay/audit/intercept.hpp"
#else

/// The last template parameters. Calls that do not meet every condition resolve to Kokkos Kernels.
#define INLAY_SERVED_IF(...) \
  bool is_served = inlay::detail::are_all_true<__VA_ARGS__>, std::enable_if_t<is_served, int> = 0

/// INLAY_SERVE for a routine that needs explicit template arguments, given as `(<A, B>)`.
#define INLAY_SERVE_TEMPLATE(name, template_arguments, arguments, ...) return __VA_ARGS__

#endif
