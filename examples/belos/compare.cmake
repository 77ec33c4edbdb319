# Runs PLAIN and INLAY on a grid of SIDE^3 points. They must converge identically, with Belos's
# orthogonalization and with the adapter's, and only the second may call Inlay.

set(ENV{INLAY_REPORT} 1)

# solve(<result> <report pattern> <command>...) stores the iteration count and the residual.
function(solve result report_pattern)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ERROR_VARIABLE report)
  message(STATUS "${ARGN}\n${output}${report}")
  if(NOT output MATCHES "converged in [0-9]+ iterations, to the residual [^\n]+")
    message(FATAL_ERROR "${ARGN} did not converge")
  endif()
  set(${result} "${CMAKE_MATCH_0}" PARENT_SCOPE)
  if(NOT report MATCHES "inlay:")
    set(report "no report")
  endif()
  if(NOT report MATCHES "${report_pattern}")
    message(FATAL_ERROR "The report of ${ARGN} does not match \"${report_pattern}\"")
  endif()
endfunction()

foreach(block_size IN ITEMS 8 1)
  set(arguments ${SIDE} ${block_size})
  solve(expected "^no report$" ${PLAIN} ${arguments})
  solve(with_plugin "% +gemm f64" ${INLAY} ${arguments})
  solve(with_adapter "% +orthogonalize f64" ${INLAY} ${arguments} Inlay)
  solve(on_three_ranks "% +orthogonalize f64" ${MPIEXEC} ${RANKS_FLAG} 3 ${INLAY} ${arguments} Inlay)
  foreach(variant IN ITEMS with_plugin with_adapter on_three_ranks)
    if(NOT ${variant} STREQUAL expected)
      message(FATAL_ERROR "${variant}: \"${${variant}}\" differs from \"${expected}\"")
    endif()
  endforeach()
endforeach()
