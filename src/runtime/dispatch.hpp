#pragma once

// The path of every call, from validation to its component. dispatcher.hpp enters it by type.

#include <span>
#include <string>

#include "inlay/signals/plan.hpp"
#include "runtime/selection.hpp"

namespace inlay {

/// A call, and references into its problem through which dispatch changes it.
struct Invocation {
  AnyCall& call;
  std::span<const Operand> operands;
  const SignalTarget** signals;  ///< Null if the operation has no signals
  CandidateCache& cache;
  SelfTest self_test;
  const char* type_error;
  bool is_no_op;
};

/// Throws unless Kokkos is initialized.
void require_initialized(const char* caller);

void dispatch(const Invocation& invocation);

/// The same for a call that a component makes.
void dispatch_nested(const Invocation& invocation);

void validate_invocation(const Invocation& invocation);
std::string explain_invocation(const Invocation& invocation);

}  // namespace inlay
