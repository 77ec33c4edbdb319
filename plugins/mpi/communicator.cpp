#include "mpi/communicator.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <string>
#include <utility>

namespace inlay::mpi {
namespace {

using SignatureMember = std::int64_t Signature::*;

struct SignatureField {
  SignatureMember member;
  const char* description;
  bool is_numeric;  ///< Whether the value is meaningful in an error message
};

constexpr SignatureField signature_fields[] = {
    {&Signature::routine, "the routine that they call", false},
    {&Signature::is_scattered, "the routine that they call", false},
    {&Signature::row_count, "the row count of the result", true},
    {&Signature::column_count, "the column count of the result", true},
    {&Signature::element_type, "the element type of the result", false},
    {&Signature::is_row_major, "the layout of the result", false},
    {&Signature::band_bytes, "band_bytes", true},
    {&Signature::is_on_gpu, "whether they run on a GPU", false}};

struct StatusMessage {
  int first_failed_rank;  ///< The size of the communicator if no rank has failed
  int failed_rank_count;
  Signature min_signature;
  Signature max_signature;
  Payload payload;
};

/// Propagates a NaN, which MPI_MAX need not do and std::hypot does not do beside an infinity.
double combine_values(Combiner combiner, double x, double y) {
  if (combiner == Combiner::sum || std::isunordered(x, y)) return x + y;
  return combiner == Combiner::hypot ? std::hypot(x, y) : std::fmax(x, y);
}

template <Combiner combiner>
void combine_arrays(void* input, void* output, int* count, MPI_Datatype* /*type*/) {
  for (int i = 0; i < *count; ++i) {
    double& value = static_cast<double*>(output)[i];
    value = combine_values(combiner, static_cast<const double*>(input)[i], value);
  }
}

void merge_status(const StatusMessage& other, StatusMessage& merged) {
  merged.first_failed_rank = std::min(merged.first_failed_rank, other.first_failed_rank);
  merged.failed_rank_count += other.failed_rank_count;
  for (const SignatureField& field : signature_fields) {
    const auto member = field.member;
    merged.min_signature.*member =
        std::min(merged.min_signature.*member, other.min_signature.*member);
    merged.max_signature.*member =
        std::max(merged.max_signature.*member, other.max_signature.*member);
  }
  Payload& payload = merged.payload;
  payload.flag = payload.flag || other.payload.flag;
  for (int i = 0; i < Payload::capacity; ++i) {
    payload.values[i] =
        combine_values(payload.combiner, other.payload.values[i], payload.values[i]);
  }
}

/// The datatype consists of MPI_BYTE, so MPI's temporary buffers may be unaligned.
void combine_statuses(void* input, void* output, int* count, MPI_Datatype* /*type*/) {
  constexpr std::size_t size = sizeof(StatusMessage);
  for (std::size_t offset = 0; offset < *count * size; offset += size) {
    StatusMessage other{}, merged{};
    std::memcpy(&other, static_cast<const char*>(input) + offset, size);
    std::memcpy(&merged, static_cast<const char*>(output) + offset, size);
    merge_status(other, merged);
    std::memcpy(static_cast<char*>(output) + offset, &merged, size);
  }
}

/// Has a fixed size, because the error to be described may be a failed allocation.
using ErrorText = std::array<char, 2048>;

void describe_error(const LocalError& error, ErrorText& text) {
  try {
    error.rethrow_if_set();
  } catch (const std::exception& exception) {
    std::snprintf(text.data(), text.size(), "%s", exception.what());
  } catch (...) {
    std::snprintf(text.data(), text.size(), "an exception that is not a std::exception");
  }
}

}  // namespace

// Delegation makes the destructor release the handles if this constructor throws.
Communicator::Communicator(MPI_Comm comm, const char* caller) : Communicator() {
  int is_intercommunicator = 0;
  check_status(MPI_Comm_test_inter(comm, &is_intercommunicator), caller);
  if (is_intercommunicator != 0) fail(caller, ": comm is an intercommunicator");
  check_status(MPI_Comm_dup(comm, &comm_), caller);
  check_status(MPI_Comm_rank(comm_, &rank_), caller);
  check_status(MPI_Comm_size(comm_, &size_), caller);
  check_status(MPI_Type_contiguous(sizeof(StatusMessage), MPI_BYTE, &status_type_), caller);
  check_status(MPI_Type_commit(&status_type_), caller);
  check_status(MPI_Op_create(&combine_statuses, 1, &status_operation_), caller);
  check_status(MPI_Op_create(&combine_arrays<Combiner::hypot>, 1, &hypot_operation_), caller);
  check_status(MPI_Op_create(&combine_arrays<Combiner::max>, 1, &max_operation_), caller);
}

Communicator::~Communicator() {
  for (MPI_Op* operation : {&status_operation_, &hypot_operation_, &max_operation_}) {
    if (*operation != MPI_OP_NULL) MPI_Op_free(operation);
  }
  if (status_type_ != MPI_DATATYPE_NULL) MPI_Type_free(&status_type_);
  if (comm_ != MPI_COMM_NULL) MPI_Comm_free(&comm_);
}

void Communicator::swap(Communicator& other) noexcept {
  std::swap(comm_, other.comm_);
  std::swap(status_type_, other.status_type_);
  std::swap(status_operation_, other.status_operation_);
  std::swap(hypot_operation_, other.hypot_operation_);
  std::swap(max_operation_, other.max_operation_);
  std::swap(rank_, other.rank_);
  std::swap(size_, other.size_);
  std::swap(has_mpi_error_, other.has_mpi_error_);
}

MPI_Op Communicator::get_operation(Combiner combiner) const {
  if (combiner == Combiner::sum) return MPI_SUM;
  return combiner == Combiner::hypot ? hypot_operation_ : max_operation_;
}

void Communicator::check_status(int status, const char* caller) {
  if (status == MPI_SUCCESS) return;
  has_mpi_error_ = true;
  char message[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, message, &length);
  fail(caller, ": MPI failed on rank ", rank_, ": ", message);
}

Payload Communicator::reach_consensus(const char* caller, const LocalError& error,
                                      const Signature& signature, const Payload& payload) {
  if (has_mpi_error_) fail(caller, ": ranks is unusable, because MPI failed in an earlier call");
  const StatusMessage local{error.is_set() ? rank_ : size_, error.is_set() ? 1 : 0, signature,
                            signature, payload};
  StatusMessage global{};
  // Open MPI's blocking reductions query the GPU driver for every buffer, and fail if that query
  // does, as it may after a device fault. Its non-blocking reductions do not.
  MPI_Request request = MPI_REQUEST_NULL;
  check_status(MPI_Iallreduce(&local, &global, 1, status_type_, status_operation_, comm_, &request),
               caller);
  check_status(MPI_Wait(&request, MPI_STATUS_IGNORE), caller);

  if (global.failed_rank_count > 0) {
    throw_on_all_ranks(caller, error, global.first_failed_rank, global.failed_rank_count);
  }
  for (const auto& [member, description, is_numeric] : signature_fields) {
    const std::int64_t min = global.min_signature.*member, max = global.max_signature.*member;
    if (min == max) continue;
    fail(caller, ": the ranks differ in ", description,
         is_numeric ? inlay::detail::text(", which ranges from ", min, " to ", max, " and is ",
                                          signature.*member, " on rank ", rank_)
                    : std::string());
  }
  return global.payload;
}

void Communicator::throw_on_all_ranks(const char* caller, const LocalError& error,
                                      int first_failed_rank, int failed_rank_count) {
  ErrorText text{};
  if (rank_ == first_failed_rank) describe_error(error, text);
  check_status(
      MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, first_failed_rank, comm_),
      caller);
  error.rethrow_if_set();
  fail(caller, ": rank ", first_failed_rank, " failed",
       failed_rank_count > 1
           ? inlay::detail::text(" (first of ", failed_rank_count, " failed ranks)")
           : std::string(),
       ": ", text.data());
}

}  // namespace inlay::mpi
