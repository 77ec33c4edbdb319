# Belos's package file requires much of Trilinos that this example does not use.
find_package(Tpetra REQUIRED HINTS ${Kokkos_DIR}/../Tpetra)
find_library(INLAY_BELOS NAMES trilinos_belos belos HINTS ${Tpetra_LIBRARY_DIRS} REQUIRED)

# The adapter does nothing unless the solver's parameters name it.
add_library(belos_solve OBJECT solve.cpp)
target_include_directories(belos_solve SYSTEM PUBLIC ${Tpetra_INCLUDE_DIRS})
target_link_libraries(belos_solve PUBLIC ${INLAY_BELOS} ${Tpetra_LIBRARIES} MPI::MPI_CXX Inlay::belos)
target_compile_features(belos_solve PUBLIC cxx_std_20)
if(NOT CMAKE_BUILD_TYPE STREQUAL Release)
  target_compile_options(belos_solve PUBLIC -O0)
endif()

add_executable(example_belos_plain)
target_link_libraries(example_belos_plain PRIVATE belos_solve)

# [belos]
add_executable(example_belos_inlay multivector.cpp)
target_link_libraries(example_belos_inlay PRIVATE belos_solve Inlay::kokkoskernels)
# [belos]

add_test(NAME example_belos
  COMMAND ${CMAKE_COMMAND} -DPLAIN=$<TARGET_FILE:example_belos_plain> -DSIDE=12
          -DINLAY=$<TARGET_FILE:example_belos_inlay> -DMPIEXEC=${MPIEXEC_EXECUTABLE}
          -DRANKS_FLAG=${MPIEXEC_NUMPROC_FLAG} -P ${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake)
set_tests_properties(example_belos PROPERTIES ENVIRONMENT "${INLAY_MPI_TEST_ENVIRONMENT}")
