# Whole solves, from one source with and without the plugin. They need KokkosLapack::potrf.
get_target_property(kernels_includes Kokkos::kokkoskernels INTERFACE_INCLUDE_DIRECTORIES)
find_path(potrf_directory KokkosLapack_potrf.hpp PATHS ${kernels_includes} NO_DEFAULT_PATH NO_CACHE)
if(NOT potrf_directory)
  return()
endif()

add_library(solver_driver OBJECT main.cpp projected.cpp stencil.cpp)
target_link_libraries(solver_driver PUBLIC Kokkos::kokkos)
target_compile_features(solver_driver PUBLIC cxx_std_20)
inlay_compile_by_directory(solver_driver)

add_executable(inlay_solvers solvers.cpp)
target_link_libraries(inlay_solvers PRIVATE solver_driver Inlay::kokkoskernels)
add_test(NAME benchmark_solvers COMMAND inlay_solvers 5001 0 cg gmres block_gmres:4 lobpcg:5)

# Without a vendor library Kokkos Kernels' potrf throws.
file(STRINGS ${potrf_directory}/KokkosKernels_config.h lapack_tpls
     REGEX "^#define KOKKOSKERNELS_ENABLE_TPL_(LAPACK|CUSOLVER|ROCSOLVER)$")
if(INLAY_PERF_KOKKOS_KERNELS AND lapack_tpls)
  add_executable(inlay_solvers_plain solvers.cpp)
  target_link_libraries(inlay_solvers_plain PRIVATE solver_driver Kokkos::kokkoskernels)
  add_executable(inlay_solvers_audit EXCLUDE_FROM_ALL solvers.cpp)
  target_link_libraries(inlay_solvers_audit PRIVATE solver_driver Inlay::audit)
endif()
if(INLAY_GPU)
  set_tests_properties(benchmark_solvers PROPERTIES LABELS device)
endif()
