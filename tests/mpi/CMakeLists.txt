add_executable(mpi_tests errors_test.cpp main.cpp orthogonalize_test.cpp overlap_test.cpp
                         profiling.cpp sums_test.cpp)
target_link_libraries(mpi_tests PRIVATE test_support Inlay::mpi)
target_compile_options(mpi_tests PRIVATE -O0)
inlay_compile_by_directory(mpi_tests)
if(TARGET Inlay::teuchos)
  target_link_libraries(mpi_tests PRIVATE Inlay::teuchos)
  target_compile_definitions(mpi_tests PRIVATE INLAY_WITH_TEUCHOS)
endif()
foreach(rank_count RANGE 1 3)
  inlay_add_mpi_test(mpi_on_${rank_count} ${rank_count} mpi_tests)
endforeach()
inlay_add_mpi_test(mpi_without_threads 2 mpi_tests funneled)
# One test requests more memory than exists.
set_tests_properties(mpi_on_1 mpi_on_2 mpi_on_3 mpi_without_threads PROPERTIES
                     ENVIRONMENT_MODIFICATION ASAN_OPTIONS=string_append::allocator_may_return_null=1)

# A fault makes the device unusable for the rest of the process, so each test has its own. HIP's
# runtime aborts the process at an invalid access.
if(INLAY_GPU STREQUAL cuda)
  add_executable(mpi_device_fault_tests device_fault_test.cpp)
  target_link_libraries(mpi_device_fault_tests PRIVATE test_support Inlay::mpi)
  target_compile_options(mpi_device_fault_tests PRIVATE -O0)
  foreach(name IN ITEMS StagedGemm GpuAwareGemm Reduction)
    foreach(rank_count RANGE 1 2)
      inlay_add_mpi_test(mpi_device_fault_${name}_on_${rank_count} ${rank_count}
                         mpi_device_fault_tests --gtest_filter=DeviceFault.${name})
    endforeach()
  endforeach()
endif()
