# Builds TARGET in BUILD, and wants from the compiler every message that SOURCE marks "// error:".

execute_process(COMMAND ${CMAKE_COMMAND} --build ${BUILD} --target ${TARGET} --config "${CONFIG}"
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
file(STRINGS ${SOURCE} expectations REGEX "^// error: ")
if(NOT expectations)
  message(FATAL_ERROR "${SOURCE} expects no error")
endif()
foreach(expected IN LISTS expectations)
  string(REPLACE "// error: " "" expected "${expected}")
  if(NOT output MATCHES "error: [^\n]*${expected}")
    message(FATAL_ERROR "${output}\nThe compiler did not say: ${expected}")
  endif()
endforeach()
