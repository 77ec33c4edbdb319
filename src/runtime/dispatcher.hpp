#pragma once

// A routine includes this in one source file, with `template struct detail::Dispatcher<Op>;`.

#include "inlay/dispatch.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/self_test_runner.hpp"

namespace inlay {

template <Operation Op>
CandidateCache& get_candidate_cache(const Op& op) {
  static CandidateCache caches[std::size(Op::routine_names)][type_count];
  return caches[op.get_routine_index()][static_cast<int>(op.get_type())];
}

template <Operation Op>
[[gnu::always_inline]] inline void apply_tuning(Context& context, [[maybe_unused]] const Op& op) {
  if constexpr (requires { op.find_tuned_settings(); }) {
    if (const Settings* tuned = op.find_tuned_settings()) context.settings = tuned;
  }
}

/// The context of a top-level call of `op`.
template <Operation Op>
[[gnu::always_inline]] inline Context make_tuned_context(const Space& space, const Op& op) {
  require_initialized(op.caller);
  Context context = make_context(space);
  apply_tuning(context, op);
  return context;
}

/// Calls `action` with an Invocation of a simplified copy of `op`.
template <Operation Op, class Action>
[[gnu::always_inline]] inline auto with_invocation(const Context& context, const Op& op,
                                                   const Action& action) {
  BasicCall<Op> call(context, op, {});
  Op& problem = call.problem;
  const auto operands = problem.get_operands();
  const SignalTarget** signals = nullptr;
  if constexpr (requires { problem.signals; }) signals = &problem.signals;
  return action(Invocation{call, operands, signals, get_candidate_cache(problem),
                           &run_self_test<Op>, problem.find_type_error(), problem.is_no_op()});
}

template <Operation Op>
void detail::Dispatcher<Op>::run(const Space& space, const Op& op) {
  with_invocation(make_tuned_context(space, op), op, dispatch);
}

template <Operation Op>
void detail::Dispatcher<Op>::run(const Context& context, const Op& op) {
  Context nested = context;
  nested.settings = &settings();  // without the tuning of the enclosing problem
  apply_tuning(nested, op);
  with_invocation(nested, op, dispatch_nested);
}

template <Operation Op>
void detail::Dispatcher<Op>::validate(const Space& space, const Op& op) {
  with_invocation(make_tuned_context(space, op), op, validate_invocation);
}

template <Operation Op>
std::string detail::Dispatcher<Op>::explain(const Space& space, const Op& op) {
  return with_invocation(make_tuned_context(space, op), op, explain_invocation);
}

}  // namespace inlay
