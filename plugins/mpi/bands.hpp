#pragma once

// The partition of C into bands, and the contiguous buffers through which MPI reads and writes
// them.

#include <optional>
#include <vector>

#include "inlay/workspace.hpp"
#include "mpi/state.hpp"

namespace inlay::mpi {

/// The columns of C, or of its transpose, for one collective. Tile shapes may differ between ranks,
/// so bands depend only on the call's Signature.
struct Band {
  static constexpr int all_ranks = -1;

  Index first_column;
  Index column_count;
  int owner;  ///< The rank that receives the sum, or `all_ranks`
};

/// Whether bands consist of rows of C.
inline bool is_banded_by_rows(const Problem& problem) {
  return problem.n() == 1 || (problem.m() > 1 && problem.c.row_major());
}

class Bands {
 public:
  /// Allocates all buffers. `problem.c` must not be empty.
  Bands(const Space& space, Ranks::State& state, const Problem& problem, bool is_scattered);

  const std::vector<Band>& get_list() const { return list_; }

  /// All the columns that `rank` receives in a reduce-scatter.
  Band get_share(int rank) const;

  bool is_received(const Band& band) const {
    return band.owner == Band::all_ranks || band.owner == rank_;
  }

  MPI_Datatype get_real_type() const { return real_type_; }
  int get_real_count(const Band& band) const;

  /// The buffer arguments of the band's reduction. The first is MPI_IN_PLACE where it can be.
  const void* get_send_argument(const Band& band) const;
  void* get_receive_argument(const Band& band) const;

  /// Copies the band from C to the send buffer, unless they are the same, and waits for the copy.
  void pack_band(const Band& band) const;

  /// Queues the copy of the band's sum to C, if this rank receives it in another buffer.
  void unpack_band(const Band& band) const;

  void wait_for_copies() const;

  /// Fills the band's send buffer, which must be host memory, with zeros.
  void clear_band(const Band& band) const;

 private:
  void allocate_buffers(const Space& space, Ranks::State& state, bool is_scattered);
  Matrix get_receive_columns(const Band& band) const;
  void queue_copy(const Matrix& source, const Matrix& destination) const;

  int rank_;
  int rank_count_;
  MPI_Datatype real_type_;
  Space copy_space_;
  Matrix c_;            ///< Transposed if bands are rows
  Matrix send_buffer_;  ///< `c_` or its packed copy; also receives, unless there is `share_buffer_`
  std::optional<Matrix> share_buffer_;  ///< Receives this rank's share
  std::optional<Workspace> host_staging_;
  std::vector<Band> list_;
};

}  // namespace inlay::mpi
