option(INLAY_PERF_KOKKOS_KERNELS "Time Kokkos Kernels too, which takes minutes to compile" ON)

find_package(CLI11 REQUIRED)

add_executable(inlay_bench case.cpp data.cpp implementation.cpp main.cpp measure.cpp named_cases.cpp
                           options.cpp problem.cpp random_cases.cpp report.cpp roofline.cpp tune.cpp)
set(include_directories . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/plugins)
target_include_directories(inlay_bench PRIVATE ${include_directories})
set_target_properties(inlay_bench PROPERTIES BUILD_RPATH_USE_ORIGIN ON)

# An operation's directory may name cases, and say how Kokkos Kernels and the vendor library are
# called for it.
file(GLOB case_sources CONFIGURE_DEPENDS */cases.cpp)
target_sources(inlay_bench PRIVATE ${case_sources})
file(GLOB view_sources CONFIGURE_DEPENDS */kokkos_kernels.cpp)
file(GLOB vendor_sources CONFIGURE_DEPENDS */vendor.cpp)

function(add_vendor_library library definition)
  target_sources(inlay_bench PRIVATE ${vendor_sources})
  target_link_libraries(inlay_bench PRIVATE ${library})
  target_compile_definitions(inlay_bench PRIVATE ${definition})
endfunction()

function(add_view_library name blas is_inlay library)
  add_library(perf_${name} OBJECT ${view_sources})
  target_include_directories(perf_${name} PRIVATE ${include_directories})
  target_compile_definitions(perf_${name} PRIVATE PERF_BLAS=${blas} PERF_IS_INLAY=${is_inlay}
                             PERF_LIBRARY=${name})
  target_link_libraries(perf_${name} PRIVATE Inlay::inlay ${library})
endfunction()

add_view_library(kokkosblas KokkosBlas 1 Inlay::kokkoskernels)
add_view_library(inlay inlay 1 Kokkos::kokkoskernels)
set_target_properties(perf_inlay PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # linted once
if(INLAY_PERF_KOKKOS_KERNELS)
  add_view_library(native KokkosBlas 0 Kokkos::kokkoskernels)
  target_compile_definitions(perf_native PRIVATE PERF_WITHOUT_TPL)
  # Kokkos Kernels' templates have the same names with and without a vendor library under them, so
  # one set goes in a shared library that binds to its own.
  add_library(inlay_bench_native SHARED $<TARGET_OBJECTS:perf_native>)
  target_link_options(inlay_bench_native PRIVATE LINKER:-Bsymbolic-functions)
  set_target_properties(inlay_bench_native PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(inlay_bench PRIVATE inlay_bench_native)
  target_link_options(inlay_bench PRIVATE LINKER:--no-as-needed)  # It only registers its bindings.

  get_target_property(kernels_includes Kokkos::kokkoskernels INTERFACE_INCLUDE_DIRECTORIES)
  find_file(INLAY_KERNELS_CONFIG KokkosKernels_config.h HINTS ${kernels_includes} REQUIRED NO_CACHE)
  file(STRINGS ${INLAY_KERNELS_CONFIG} tpls REGEX "^#define KOKKOSKERNELS_ENABLE_TPL_(CU|ROC)?BLAS$")
  if(tpls)
    add_view_library(tpl KokkosBlas 0 Kokkos::kokkoskernels)
    target_link_libraries(inlay_bench PRIVATE perf_tpl)
  endif()
endif()

target_link_libraries(inlay_bench PRIVATE perf_kokkosblas perf_inlay Inlay::inlay
                                          Kokkos::kokkoskernels CLI11::CLI11)

if(INLAY_GPU STREQUAL cuda)
  find_package(CUDAToolkit REQUIRED)
  add_vendor_library("CUDA::cublas;CUDA::cusolver" PERF_CUBLAS)
  add_executable(inlay_stream_cublas stream_cublas.cpp)
  target_link_libraries(inlay_stream_cublas PRIVATE Inlay::inlay CUDA::cublas)
elseif(INLAY_GPU STREQUAL hip)
  find_package(rocblas QUIET)
  if(rocblas_FOUND)
    add_vendor_library(roc::rocblas PERF_ROCBLAS)
  endif()
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(OpenBLAS IMPORTED_TARGET openblas)
  if(OpenBLAS_FOUND)
    add_vendor_library(PkgConfig::OpenBLAS PERF_OPENBLAS)
  endif()
endif()

add_test(NAME benchmark COMMAND inlay_bench --seconds 0.001 --case "gemm f64 TN LRL 65x33x70 beta=1"
         --case "gemv c32 C R 301x7 beta=1" --case "iamax 1001 scalar" --case "dot R 301x5 host"
         --case "gemm bf16 to_f32 40x33x70 normal" --case "batched f32 5x4x3 batch=99 shared wide"
         --case "axpby c32 R 301x5 per_column" --case "axpby 1001 beta=0")
add_test(NAME benchmark_tunes COMMAND inlay_bench --seconds 0.001 --tune tuned.yaml
         --case "gemm f64 TN LRL 65x33x700")
if(INLAY_GPU)
  set_tests_properties(benchmark benchmark_tunes PROPERTIES LABELS device)
endif()
inlay_compile_by_directory(inlay_bench EXCEPT options)

add_subdirectory(solvers)
