// Usage: mpiexec -n <rank count> mpi_tests [funneled]

#include <gtest/gtest.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>

#include <string>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const bool is_funneled = argc > 1 && argv[1] == std::string("funneled");
  int thread_level = 0;
  MPI_Init_thread(&argc, &argv, is_funneled ? MPI_THREAD_FUNNELED : MPI_THREAD_SERIALIZED,
                  &thread_level);
  Kokkos::initialize(argc, argv);
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
