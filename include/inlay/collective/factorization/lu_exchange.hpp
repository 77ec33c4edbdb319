#pragma once

// How the rows of an LuPanel, which are in registers, reach every thread of a team or a cluster.

#include <cstdint>

#include "inlay/arch/distributed_scratch.hpp"
#include "inlay/collective/factorization/pivot_key.hpp"
#include "inlay/team/cluster.hpp"
#include "inlay/team/index.hpp"
#include "inlay/team/shared_array.hpp"
#include "inlay/team/wave.hpp"

namespace inlay::kernels {

/// Each thread holds `Rows` rows of `Width` columns, and a cluster of teams shares the rows. An
/// update applies `Depth` columns of L at once.
template <class T, int Rows, int Width, int Depth, int ClusterSize = 1>
struct LuShape {
  using Element = T;
  using Cluster = inlay::Cluster<ClusterSize>;
  static constexpr int rows_per_thread = Rows, width = Width, depth = Depth;
  static constexpr int cluster_size = ClusterSize;
  static constexpr int max_wave_count = 8;

  static_assert(Width <= 32 && Width % Depth == 0,
                "inlay::LuShape: Width must be a multiple of Depth, and at most 32");
};

template <class Shape>
class LuExchange {
  using T = typename Shape::Element;
  static constexpr int cluster_size = Shape::cluster_size;
  static constexpr int vector_bytes = 16;

 public:
  struct alignas(16) Candidate {
    PivotKey key;
    int row;  ///< In memory
    T values[Shape::width];
    PivotDivisor<T> divisor;
  };

  /// A pivot row of an earlier panel, with its elements in `depth` columns of L.
  struct alignas(16) PivotRow {
    T values[Shape::width];
    T multipliers[Shape::depth];
    int row;
    int step;  ///< At which it was the pivot row. It identifies the team that has to send it
  };

  struct alignas(16) Storage {
    Candidate wave_candidates[2][Shape::max_wave_count];
    Candidate team_candidates[2][cluster_size];
    PivotRow local_rows[Shape::depth];
    PivotRow gathered_rows[cluster_size > 1 ? Shape::depth : 1];
    alignas(16) T u_rows[Shape::depth][Shape::width];
    std::uint64_t barriers[3];  ///< For each buffer of team_candidates, and for gathered_rows
  };
  using Scratch = SharedArray<Storage, 1>;

  /// In a cluster, a cluster barrier must follow.
  template <class Team>
  INLAY_FUNCTION explicit LuExchange(const Team& team)
      : storage_(Scratch(team, ScratchIsSized())(0)) {
    if constexpr (cluster_size > 1) {
      const int thread = thread_index(team);
      if (thread < Shape::depth) storage_.local_rows[thread].step = -1;
      if (thread < 3) Remote<Team>::init_barrier(&storage_.barriers[thread]);
    }
  }

  /// Where this wave stores its candidate before `select_pivot`.
  template <class Team>
  INLAY_FUNCTION Candidate& get_wave_candidate(const Team& team) const {
    return storage_.wave_candidates[selection_count_ % 2][thread_index(team) / wave_size<Team>];
  }

  /// The best candidate of all waves. It takes one team barrier, and one message from each team.
  /// That barrier also protects the buffers of the previous call, so two sets of them suffice.
  template <class Team>
  INLAY_FUNCTION const Candidate& select_pivot(const Team& team) {
    const unsigned buffer = selection_count_ % 2;
    [[maybe_unused]] const unsigned parity = selection_count_++ / 2 % 2;
    barrier(team);
    const Candidate& local =
        select_best(team, storage_.wave_candidates[buffer], team.team_size() / wave_size<Team>);
    if constexpr (cluster_size == 1) {
      return local;
    } else {
      Candidate* const received = storage_.team_candidates[buffer];
      std::uint64_t* const mbarrier = &storage_.barriers[buffer];
      if (thread_index(team) == 0) {
        Remote<Team>::expect_bytes(mbarrier, cluster_size * sizeof(Candidate));
      }
      multicast(team, received[Shape::Cluster::rank(team)], local, mbarrier, thread_index(team),
                team.team_size());
      Remote<Team>::wait_barrier(mbarrier, parity);
      return select_best(team, received, cluster_size);
    }
  }

  /// Where the owner of pivot row `index` stores it before `gather_rows`.
  INLAY_FUNCTION PivotRow& get_local_row(int index) const { return storage_.local_rows[index]; }

  /// The pivot rows of `count` steps from `first_step` on. Every team must have finished reading
  /// the result of the previous call.
  template <class Team>
  INLAY_FUNCTION const PivotRow* gather_rows(const Team& team, [[maybe_unused]] int first_step,
                                             [[maybe_unused]] int count) {
    barrier(team);
    if constexpr (cluster_size == 1) {
      return storage_.local_rows;
    } else {
      std::uint64_t* const mbarrier = &storage_.barriers[2];
      const int thread = thread_index(team);
      if (thread == 0) Remote<Team>::expect_bytes(mbarrier, count * sizeof(PivotRow));
      INLAY_NO_UNROLL
      for (int k = thread / wave_size<Team>; k < count; k += team.team_size() / wave_size<Team>) {
        if (storage_.local_rows[k].step != first_step + k) continue;
        multicast(team, storage_.gathered_rows[k], storage_.local_rows[k], mbarrier,
                  thread % wave_size<Team>, wave_size<Team>);
      }
      Remote<Team>::wait_barrier(mbarrier, gather_count_++ % 2);
      return storage_.gathered_rows;
    }
  }

  INLAY_FUNCTION auto& get_u_rows() const { return storage_.u_rows; }

 private:
  template <class Team>
  using Remote = arch::DistributedScratch<typename Team::execution_space>;

  template <class Team>
  INLAY_FUNCTION static const Candidate& select_best(const Team& team, const Candidate* candidates,
                                                     int count) {
    if (count == 1) return candidates[0];
    const int lane = thread_index(team) % wave_size<Team>;
    PivotKey key = candidates[detail::min(lane, count - 1)].key;
    if (lane >= count) key.high = 0;
    return candidates[key.find_best_lane(team)];
  }

  /// `thread_count` threads copy `source` to `destination` in every team.
  template <class Team, class Message>
  INLAY_FUNCTION static void multicast(const Team& /*team*/, Message& destination,
                                       const Message& source, std::uint64_t* mbarrier, int thread,
                                       int thread_count) {
    constexpr int vector_count = sizeof(Message) / vector_bytes;
    INLAY_NO_UNROLL
    for (int i = thread; i < cluster_size * vector_count; i += thread_count) {
      const int offset = i % vector_count * vector_bytes;
      Remote<Team>::send_vector(i / vector_count, reinterpret_cast<char*>(&destination) + offset,
                                reinterpret_cast<const char*>(&source) + offset, mbarrier);
    }
  }

  Storage& storage_;
  unsigned selection_count_ = 0;
  unsigned gather_count_ = 0;
};

}  // namespace inlay::kernels
