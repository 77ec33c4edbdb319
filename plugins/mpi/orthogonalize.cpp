// Orthogonalization over ranks: one allreduce for each pass that computes inner products.

#include <algorithm>
#include <optional>
#include <vector>

#include "inlay/workspace.hpp"
#include "mpi/state.hpp"
#include "mpi/stream.hpp"
#include "routines/orthogonalize/panel.hpp"

namespace inlay::mpi {
namespace {

/// All messages of a call have one size, and end with a count of failed ranks. So a rank that fails
/// can match the others' next message, whichever that is.
class RankSums final : public RowDistribution {
 public:
  RankSums(Communicator& communicator, const OrthogonalizeProblem& problem)
      : communicator_(communicator),
        caller_(problem.caller),
        message_(orthogonalization::PanelBounds(problem).get_product_bytes() / sizeof(double) + 1) {
  }

  void sum(std::span<double> values) override {
    std::ranges::copy(values, message_.begin());
    std::fill(message_.begin() + std::ssize(values), message_.end(), 0);
    reduce_message();
    if (is_failure_known_) throw FailedElsewhere();
    std::copy_n(message_.begin(), values.size(), values.begin());
  }

  /// Sends a message without values.
  void report_status(bool has_failed) {
    std::ranges::fill(message_, 0);
    message_.back() = has_failed ? 1 : 0;
    reduce_message();
  }

  /// Whether all ranks know that one has failed.
  bool is_failure_known() const { return is_failure_known_; }

  struct FailedElsewhere {};

 private:
  void reduce_message() {
    is_failure_known_ = true;  // If MPI itself fails, no further message can be sent.
    communicator_.check_status(
        MPI_Allreduce(MPI_IN_PLACE, message_.data(), static_cast<int>(message_.size()), MPI_DOUBLE,
                      MPI_SUM, communicator_.get_handle()),
        caller_);
    is_failure_known_ = message_.back() != 0;
  }

  Communicator& communicator_;
  const char* caller_;
  std::vector<double> message_;
  bool is_failure_known_ = false;
};

}  // namespace

int detail::orthogonalize(const Space& space, Ranks& ranks, const char* caller,
                          const ProblemFactory<OrthogonalizeProblem>& make_problem) {
  constexpr std::int64_t routine = 1000;  // distinct from products and reductions
  Communicator& communicator = ranks.state().communicator;
  const bool is_on_gpu = space.backend != Backend::host;
  OrthogonalizeProblem problem;
  std::optional<Workspace> pinned_rank;
  std::optional<RankSums> sums;
  LocalError error;
  error.capture([&] {
    problem = make_problem();
    require_usable_space(caller, space);
    problem.rank.data =
        pinned_rank.emplace(space, sizeof(int), Workspace::Memory::pinned).data<int>();
    problem.distribution = &sums.emplace(communicator, problem);
    validate(space, problem);
  });
  const Signature signature{.routine = routine,
                            .row_count = problem.basis.cols,
                            .column_count = problem.x.cols,
                            .element_type = static_cast<std::int64_t>(problem.x.type),
                            .is_on_gpu = is_on_gpu};
  const Payload totals = communicator.reach_consensus(caller, error, signature,
                                                      {{static_cast<double>(problem.x.rows)}});
  sums->global_row_count = static_cast<Index>(totals.values[0]);
  sums->seed = communicator.get_rank();

  error.capture([&] {
    try {
      run(space, problem);
    } catch (const RankSums::FailedElsewhere&) {
      return;  // The consensus below throws that rank's error.
    }
  });
  error.capture([&] { synchronize_stream(space); });

  // A host component can fail only before its first sum, if it has one.
  if (!sums->is_failure_known() && (error.is_set() || is_on_gpu || problem.x.cols == 0)) {
    sums->report_status(error.is_set());
  }
  if (sums->is_failure_known()) communicator.reach_consensus(caller, error);
  return *pinned_rank->data<int>();
}

}  // namespace inlay::mpi
