find_package(Boost CONFIG REQUIRED COMPONENTS context)

add_executable(simulator_tests
  ../support/main.cpp
  async_copies.cpp
  banks.cpp
  cdna.cpp
  cluster.cpp
  gpu.cpp
  grid.cpp
  half_sums.cpp
  machines.cpp
  matrix_instructions.cpp
  streaming.cpp
  tma.cpp
  trace.cpp
  warpgroup.cpp
  wave32.cpp
  wgmma.cpp
  ../gemm/slices_test.cpp
  banks_test.cpp
  choice_test.cpp
  custom_reduction_test.cpp
  cluster_test.cpp
  collective_gemm_test.cpp
  half_sums_test.cpp
  layout_test.cpp
  mutation_test.cpp
  range_test.cpp
  rules_test.cpp
  signals_test.cpp
  sweep_test.cpp
  trace_test.cpp
  warpgroup_test.cpp)
target_link_libraries(simulator_tests PRIVATE test_support Boost::context)
set_source_files_properties(collective_gemm_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(layout_test.cpp PROPERTIES COMPILE_DEFINITIONS
  INLAY_AMD_LAYOUTS="${PROJECT_SOURCE_DIR}/../shared/amd-layouts")
# Kernels leave out-of-bounds elements uninitialized, under a predicate that GCC cannot track.
set(unset_registers $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
set_source_files_properties(banks_test.cpp choice_test.cpp cluster_test.cpp half_sums_test.cpp
                            range_test.cpp signals_test.cpp trace_test.cpp warpgroup_test.cpp
                            ../gemm/slices_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(../gemm/slices_test.cpp PROPERTIES COMPILE_DEFINITIONS INLAY_SIMULATOR)
set_source_files_properties(cdna.cpp custom_reduction_test.cpp mutation_test.cpp wave32.cpp
                            streaming.cpp PROPERTIES COMPILE_OPTIONS "${unset_registers};-O1")
# Unoptimized, as in a Debug build, these models make the wgmma tests many times slower.
set_source_files_properties(half_sums.cpp tma.cpp wgmma.cpp PROPERTIES COMPILE_OPTIONS -O2)

# GCC can call a hook before each load and store, and trace.cpp replaces the sanitizer's runtime.
set(traced 0)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_CXX_FLAGS MATCHES sanitize)
  set(traced 1)
  set_property(SOURCE streaming.cpp ${PROJECT_SOURCE_DIR}/plugins/gpu/batched.cpp
                      ${PROJECT_SOURCE_DIR}/plugins/gpu/reductions.cpp
               APPEND PROPERTY COMPILE_OPTIONS -fsanitize=kernel-address)
endif()
set_source_files_properties(trace.cpp trace_test.cpp PROPERTIES COMPILE_DEFINITIONS INLAY_TRACED=${traced})

# In shards, so that CTest can run them side by side.
foreach(shard RANGE 3)
  add_test(NAME simulator_tests_${shard} COMMAND simulator_tests)
  set_tests_properties(simulator_tests_${shard} PROPERTIES COST 100
                       ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()

# Compiles a GPU plugin's own sources for the simulator, as <plugin>::add_components_<wave size>.
function(simulate plugin wave_size)
  set(target simulated_${plugin}_${wave_size})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/${plugin}/*.cpp)
  if(plugin STREQUAL gpu)
    list(APPEND sources ${INLAY_ROUTINE_GPU_SOURCES})
  endif()
  foreach(excluded IN LISTS ARGN)
    list(FILTER sources EXCLUDE REGEX "/${excluded}$")
  endforeach()
  add_library(${target} OBJECT ${sources})
  target_include_directories(${target} BEFORE PRIVATE overrides)
  target_compile_definitions(${target} PRIVATE
    INLAY_SIMULATED_WAVE_SIZE=${wave_size} add_components=add_components_${wave_size}
    add_skinny_components=add_skinny_components_${wave_size}
    add_batched_components=add_batched_components_${wave_size}
    add_dots_components=add_dots_components_${wave_size}
    add_reduce_components=add_reduce_components_${wave_size}
    add_portable_components=add_portable_components_${wave_size})
  target_compile_options(${target} PRIVATE ${unset_registers} -O1)
  target_link_libraries(${target} PRIVATE test_support)
  target_link_libraries(simulator_tests PRIVATE ${target})
endfunction()

simulate(cuda 32)
simulate(gpu 32)
simulate(gpu 64 plugins/gpu/batched.cpp plugins/gpu/components.cpp)  # whose kernels do not depend on the wave size
set_target_properties(simulated_gpu_64 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # linted once
