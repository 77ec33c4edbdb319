#pragma once

// Properties of MPI_COMM_WORLD and of the MPI library.

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "inlay/detail/kokkos.hpp"

namespace inlay::test {

inline int get_world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int get_world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

inline bool allows_mpi_thread() {
  int thread_level = 0;
  MPI_Query_thread(&thread_level);
  return thread_level >= MPI_THREAD_SERIALIZED;
}

/// Whether MPI accepts pointers into the default execution space's memory.
inline bool accepts_default_memory() {
#if defined(KOKKOS_ENABLE_CUDA) && \
    (defined(OMPI_HAVE_MPI_EXT_CUDA) || defined(MPIX_GPU_SUPPORT_CUDA))
  return MPIX_Query_cuda_support() == 1;
#elif defined(KOKKOS_ENABLE_HIP) && defined(OMPI_HAVE_MPI_EXT_ROCM)
  return MPIX_Query_rocm_support() == 1;
#else
  return !INLAY_HAS_GPU;
#endif
}

}  // namespace inlay::test
