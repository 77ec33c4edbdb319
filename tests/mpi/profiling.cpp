#include "mpi/profiling.hpp"

#include <mpi.h>

#include <algorithm>

namespace {

using inlay::test::mpi_profile;

/// Returns false if the reduction is to fail.
bool record_reduction(std::atomic<int>& count, const void* receive, MPI_Op op, MPI_Comm comm) {
  if (op != MPI_SUM || comm == MPI_COMM_WORLD) return true;
  if (mpi_profile.get_sum_count() == mpi_profile.failing_sum_index) return false;
  mpi_profile.last_receive_buffer = receive;
  ++count;
  if (volatile int* const flag = mpi_profile.sum_started_flag) *flag = 1;
  return true;
}

template <class Function>
int record_completions(MPI_Request* requests, int count, const Function& complete) {
  const auto count_null = [&] { return std::count(requests, requests + count, MPI_REQUEST_NULL); };
  const auto initial_null_count = count_null();
  const int status = complete();
  mpi_profile.pending_request_count -= static_cast<int>(count_null() - initial_null_count);
  return status;
}

}  // namespace

extern "C" {

int MPI_Allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  if (!record_reduction(mpi_profile.blocking_sum_count, receive, op, comm)) return MPI_ERR_OTHER;
  return PMPI_Allreduce(send, receive, count, type, op, comm);
}

int MPI_Reduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm) {
  if (!record_reduction(mpi_profile.blocking_sum_count, receive, op, comm)) return MPI_ERR_OTHER;
  return PMPI_Reduce(send, receive, count, type, op, root, comm);
}

int MPI_Iallreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm, MPI_Request* request) {
  if (!record_reduction(mpi_profile.nonblocking_sum_count, receive, op, comm)) return MPI_ERR_OTHER;
  ++mpi_profile.pending_request_count;
  return PMPI_Iallreduce(send, receive, count, type, op, comm, request);
}

int MPI_Ireduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, int root,
                MPI_Comm comm, MPI_Request* request) {
  if (!record_reduction(mpi_profile.nonblocking_sum_count, receive, op, comm)) return MPI_ERR_OTHER;
  ++mpi_profile.pending_request_count;
  return PMPI_Ireduce(send, receive, count, type, op, root, comm, request);
}

int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  return record_completions(request, 1, [&] { return PMPI_Test(request, flag, status); });
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  return record_completions(request, 1, [&] { return PMPI_Wait(request, status); });
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  return record_completions(requests, count,
                            [&] { return PMPI_Waitall(count, requests, statuses); });
}

}  // extern "C"
