add_library(inlay_mpi bands.cpp communicator.cpp exchange.cpp gemm.cpp orthogonalize.cpp
                      ranks.cpp reductions.cpp)
target_link_libraries(inlay_mpi PUBLIC MPI::MPI_CXX PRIVATE Threads::Threads)
inlay_component(mpi)
inlay_compile_by_directory(inlay_mpi)
