#include "inlay/detail/host_result.hpp"
#include "inlay/factorizations.hpp"
#include "routines/factorization/test_traits.hpp"
#include "runtime/copy.hpp"
#include "runtime/dispatcher.hpp"

namespace inlay {

template struct detail::Dispatcher<CholeskyProblem>;
template struct detail::Dispatcher<LuProblem>;
template struct detail::Dispatcher<FactoredSolveProblem>;

namespace {

/// Queues the store of a zero status. The counters of a workspace are zero.
void clear_info(const Space& space, const Matrix& info) {
  const Workspace zeros(space, 0);
  Matrix source = info;
  source.data = zeros.counters();
  copy(space, source, info);
}

}  // namespace

template <Operation Op>
void detail::run_with_info(const Space& space, Op op, const Matrix& info, bool is_in_host_memory) {
  require_initialized(op.caller);
  if (info.empty() || info.data == nullptr) {
    fail(op.caller, ": the View info has ", info.data == nullptr ? 0 : info.rows,
         " allocated elements; it must have at least 1");
  }
  op.info = info.block(0, 0, 1, 1);
  const bool is_empty = op.get_operands().back().matrix->empty();
  if (space.backend == Backend::host || !is_in_host_memory) {
    return is_empty ? clear_info(space, op.info) : run(space, op);
  }
  const HostResult result(op.caller, space, op.info, sizeof(int));
  op.info.data = result.get_staging_buffer();
  is_empty ? clear_info(space, op.info) : run(space, op);
  result.deliver();
}

template void detail::run_with_info(const Space&, CholeskyProblem, const Matrix&, bool);
template void detail::run_with_info(const Space&, LuProblem, const Matrix&, bool);
template void detail::run_with_info(const Space&, FactoredSolveProblem, const Matrix&, bool);

}  // namespace inlay
