#pragma once

// Synchronization of a dataflow kernel. Teams take tasks from a ticket counter in an order that
// respects the dependences, so a team waits only for tasks that have started, and hence are
// resident.

#include <cstdint>

#include "inlay/arch/spin_wait.hpp"
#include "inlay/team/barrier.hpp"
#include "inlay/team/index.hpp"
#include "inlay/team/shared_array.hpp"

namespace inlay::kernels {

/// Operates on a Workspace's counters: those of the caller, then the ticket and the exit count.
class Dataflow {
  using Scratch = SharedArray<int, 1>;

 public:
  static constexpr std::size_t scratch_bytes = scratch_size<Scratch>();

  /// The counters are 32 bytes apart where they fit, so that polls of one do not delay another.
  struct Counters {
    unsigned* data = nullptr;
    int count = 0;
    int stride = 0;

    static Counters make(unsigned* data, int capacity, int count) {
      return {data, count, detail::min(capacity / (count + 2), 8)};
    }

    INLAY_FUNCTION unsigned* operator[](int index) const { return data + index * stride; }
  };

  template <class Team>
  INLAY_FUNCTION Dataflow(const Team& team, const Counters& counters)
      : counters_(counters), shared_(Scratch(team, ScratchIsSized())(0)) {}

  /// For one thread.
  template <class Team>
  INLAY_FUNCTION int take_ticket(const Team& /*team*/) const {
    return static_cast<int>(arch::Of<Team>::count(counters_[counters_.count]));
  }

  /// For one thread. Returns the counter, once it is at least `target`.
  template <class Team>
  INLAY_FUNCTION int wait_for(const Team& team, int index, int target) const {
    return static_cast<int>(arch::wait_until_reached(team, counters_[index], target));
  }

  /// Returns in every thread what `function` returns in the first. Another team barrier must
  /// separate two calls.
  template <class Team, class Function>
  INLAY_FUNCTION int broadcast(const Team& team, const Function& function) const {
    if (thread_index(team) == 0) shared_ = function();
    barrier(team);
    return shared_;
  }

  /// Increments a counter with release order for the stores that precede the last team barrier. The
  /// last wave bears the latency of the fence.
  template <class Team>
  INLAY_FUNCTION void publish_after_barrier(const Team& team, int index) const {
    if (thread_index(team) == team.team_size() - 1)
      arch::Of<Team>::release_add(counters_[index], 1);
  }

  template <class Team>
  INLAY_FUNCTION void publish(const Team& team, int index) const {
    arch::Of<Team>::wait_for_stores();
    barrier(team);
    publish_after_barrier(team, index);
  }

  /// Every team calls it last. The counters are zero again after the kernel.
  template <class Team>
  INLAY_FUNCTION void finish(const Team& team) const {
    if (!last_to_arrive(team, counters_[counters_.count + 1], team.league_size())) return;
    for (int index = thread_index(team); index <= counters_.count; index += team.team_size()) {
      *counters_[index] = 0;
    }
  }

 private:
  const Counters& counters_;
  int& shared_;
};

}  // namespace inlay::kernels
