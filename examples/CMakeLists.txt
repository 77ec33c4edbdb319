function(inlay_test_example target)
  add_test(NAME ${target} COMMAND ${target})
  if(INLAY_GPU)
    set_tests_properties(${target} PROPERTIES LABELS device)
  endif()
endfunction()

function(inlay_example name source library)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE ${library})
  inlay_test_example(example_${name})
endfunction()

inlay_example(gemm_plain gemm.cpp Kokkos::kokkoskernels)
inlay_example(gemm_inlay gemm.cpp Inlay::kokkoskernels)
inlay_example(team_kernel team_kernel.cpp Inlay::inlay)

add_subdirectory(plugin)
inlay_test_example(example_plugin)
