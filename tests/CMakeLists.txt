find_package(GTest REQUIRED)

add_library(test_support STATIC
  support/accuracy.cpp
  support/host_threads.cpp
  support/matrices.cpp
  support/random.cpp
  support/tools.cpp
  sweep/distributions.cpp
  sweep/guarded_operands.cpp
  sweep/kernel_under_test.cpp
  sweep/product_sweep.cpp
  sweep/target.cpp)
target_include_directories(test_support
  PUBLIC . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(test_support PUBLIC Inlay::inlay GTest::gtest)

# Tests that need no device, and never initialise Kokkos.
add_executable(unit_tests
  unit/cost_model_test.cpp
  unit/overlap_test.cpp
  unit/partition_test.cpp
  unit/registry_test.cpp
  unit/schedule_test.cpp
  unit/selection_test.cpp
  unit/signal_plan_test.cpp
  unit/vendor_test.cpp)
target_link_libraries(unit_tests PRIVATE test_support GTest::gtest_main)
add_test(NAME unit_tests COMMAND unit_tests)

# Tests that initialise Kokkos, and so need the device.
file(GLOB routine_tests CONFIGURE_DEPENDS routines/*/*.cpp)
add_executable(inlay_tests
  ${routine_tests}
  support/main.cpp
  arch/memory_exhaustion.cpp
  dispatch/dispatch_test.cpp
  dispatch/self_test_test.cpp
  dispatch/workspace_test.cpp
  dispatch/tuning_test.cpp
  gemm/arguments_test.cpp
  gemm/batched_test.cpp
  gemm/cases_test.cpp
  gemm/execution_test.cpp
  gemm/gemv_test.cpp
  gemm/half_test.cpp
  gemm/host_test.cpp
  gemm/numerics_test.cpp
  gemm/skinny_test.cpp
  gemm/slices_test.cpp
  gemm/sweep_test.cpp
  gemm/views_test.cpp
  host/accuracy_test.cpp
  host/float_environment_test.cpp
  host/instance_test.cpp
  host/memory_test.cpp
  reduce/blas_test.cpp
  reduce/custom_test.cpp
  reduce/overloads_test.cpp
  runtime/capture_routines_test.cpp
  runtime/capture_test.cpp
  runtime/memory_test.cpp
  runtime/operands_test.cpp
  runtime/outputs_test.cpp
  runtime/paths_test.cpp
  runtime/planning_test.cpp
  runtime/streams_test.cpp
  signals/components_test.cpp
  signals/signals_test.cpp
  signals/stress_test.cpp
  sweep/operations_test.cpp
  team/cluster_test.cpp
  team/collectives_test.cpp
  team/launch_test.cpp
  team/shared_array_test.cpp)
target_link_libraries(inlay_tests PRIVATE test_support Inlay::kokkoskernels)
add_test(NAME inlay_tests COMMAND inlay_tests)
add_test(NAME first_calls_from_threads COMMAND inlay_tests --gtest_filter=*.HostThreadsCallAtOnce)
add_test(NAME host_gemm_on_many_threads COMMAND inlay_tests --gtest_filter=*HostGemm*:*OnTheHost*)
set_tests_properties(host_gemm_on_many_threads PROPERTIES
                     ENVIRONMENT "OMP_NUM_THREADS=66;OMP_WAIT_POLICY=passive;OMP_PROC_BIND=false")
if(INLAY_GPU)
  set_tests_properties(host_gemm_on_many_threads inlay_tests first_calls_from_threads PROPERTIES LABELS device)
endif()

# Tests of what happens around Kokkos::initialize and Kokkos::finalize.
add_executable(lifetime_tests lifetime/lifetime_test.cpp)
target_link_libraries(lifetime_tests PRIVATE test_support GTest::gtest_main)
target_compile_options(lifetime_tests PRIVATE -O0)
add_test(NAME lifetime_tests COMMAND lifetime_tests)
set_tests_properties(lifetime_tests PROPERTIES ENVIRONMENT INLAY_REPORT=1)
if(INLAY_GPU)
  set_tests_properties(lifetime_tests PROPERTIES LABELS device)
endif()

# Each of these needs a process of its own.
set(programs static_destructor)
if(INLAY_GPU)
  list(APPEND programs device_fault lock_arrays)
  foreach(name IN ITEMS ReplaysOnAnyStream ReplaysFromTheDefault TheSelfTest EveryKindOfProduct SolvesAnd)
    add_test(NAME cold_capture_${name} COMMAND inlay_tests --gtest_filter=StreamCapture.${name}*)
    set_tests_properties(cold_capture_${name} PROPERTIES LABELS device)
  endforeach()
endif()
foreach(name IN LISTS programs)
  add_executable(${name}_test lifetime/${name}_test.cpp)
  target_link_libraries(${name}_test PRIVATE Inlay::inlay)
  target_compile_options(${name}_test PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
  if(INLAY_GPU)
    set_tests_properties(${name} PROPERTIES LABELS device)
  endif()
endforeach()
set_tests_properties(static_destructor PROPERTIES ENVIRONMENT "INLAY_LOG=1;INLAY_REPORT=1")

if(NOT INLAY_GPU)
  add_executable(fast_math_tests support/main.cpp reduce/fast_math_test.cpp)
  target_link_libraries(fast_math_tests PRIVATE Inlay::inlay GTest::gtest)
  target_compile_options(fast_math_tests PRIVATE -O3 -ffast-math)
  add_test(NAME fast_math_tests COMMAND fast_math_tests)

  if(INLAY_ALL_TESTS)
    add_subdirectory(compile)
    add_subdirectory(simulator)
  endif()
  add_subdirectory(package)
elseif(INLAY_GPU STREQUAL hip)
  add_subdirectory(amd)
endif()
add_subdirectory(audit)
foreach(component IN LISTS INLAY_COMPONENTS)
  add_subdirectory(${component})
endforeach()

# Tests spend their time in the library, and optimising them would take longer than running them.
target_compile_options(inlay_tests PRIVATE -O0)
target_compile_options(unit_tests PRIVATE -O0)
foreach(target IN ITEMS test_support unit_tests inlay_tests)
  inlay_compile_by_directory(${target} EXCEPT runtime/outputs_test)  # It defines a Dispatcher.
endforeach()
