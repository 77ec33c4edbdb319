#pragma once

// The protocol by which an error on one rank becomes an error on all ranks.

#include <mpi.h>

#include <array>
#include <cstdint>
#include <exception>

#include "inlay/error.hpp"

namespace inlay::mpi {

using inlay::detail::fail;

/// Defers the first exception of this rank until the other ranks can be notified.
class LocalError {
 public:
  template <class Action>
  void capture(const Action& action) {
    try {
      action();
    } catch (...) {
      if (!exception_) exception_ = std::current_exception();
    }
  }

  bool is_set() const { return exception_ != nullptr; }

  void rethrow_if_set() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::exception_ptr exception_;
};

/// The properties of a call that must be equal on all ranks. Those that do not apply are 0.
struct Signature {
  std::int64_t routine = 0;
  std::int64_t is_scattered = 0;
  std::int64_t row_count = 0;
  std::int64_t column_count = 0;
  std::int64_t element_type = 0;
  std::int64_t is_row_major = 0;
  std::int64_t band_bytes = 0;
  std::int64_t is_on_gpu = 0;
};

enum class Combiner : std::uint8_t { sum, hypot, max };

/// Data that is reduced in the same message as the error status.
struct Payload {
  static constexpr int capacity = 8;

  std::array<double, capacity> values{};
  Combiner combiner = Combiner::sum;
  bool flag = false;  ///< Reduced by logical OR
};

/// A duplicate of an intracommunicator. It inherits the error handler of the original.
class Communicator {
 public:
  Communicator() = default;
  Communicator(MPI_Comm comm, const char* caller);
  ~Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  void swap(Communicator& other) noexcept;

  MPI_Comm get_handle() const { return comm_; }
  int get_rank() const { return rank_; }
  int get_size() const { return size_; }
  MPI_Op get_operation(Combiner combiner) const;

  /// Throws unless `status` is MPI_SUCCESS. The state of the communicator is undefined after an
  /// MPI error, so every later `reach_consensus` throws too.
  void check_status(int status, const char* caller);

  /// Collective. Throws on all ranks if `error` is set on any, or if `signature` differs between
  /// them; otherwise returns the reduced `payload`. The message has the same size for every call,
  /// so ranks match even if their routines or extents differ.
  Payload reach_consensus(const char* caller, const LocalError& error,
                          const Signature& signature = {}, const Payload& payload = {});

 private:
  [[noreturn]] void throw_on_all_ranks(const char* caller, const LocalError& error,
                                       int first_failed_rank, int failed_rank_count);

  MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Datatype status_type_ = MPI_DATATYPE_NULL;
  MPI_Op status_operation_ = MPI_OP_NULL;
  MPI_Op hypot_operation_ = MPI_OP_NULL;
  MPI_Op max_operation_ = MPI_OP_NULL;
  int rank_ = 0;
  int size_ = 1;
  bool has_mpi_error_ = false;
};

}  // namespace inlay::mpi
