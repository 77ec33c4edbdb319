# Compiles the GPU plugins' device code for AMD targets that the build's own compiler may not know,
# and checks the assembly.

find_program(INLAY_AMD_CLANG clang++-22 DOC "A Clang that knows every AMD target")
find_program(INLAY_PYTHON python3)
find_path(INLAY_HIP_INCLUDE hip/hip_runtime.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
cmake_path(GET INLAY_HIP_INCLUDE PARENT_PATH rocm)

# Naming /usr/include would put it before the C++ library's wrappers of its headers.
set(kokkos_includes
    $<FILTER:$<TARGET_PROPERTY:Kokkos::kokkos,INTERFACE_INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>)

# The standard library of the build's compiler, because HIP's headers may reject Clang's default one.
set(standard_library ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(FILTER standard_library INCLUDE REGEX "/c\\+\\+/")
list(TRANSFORM standard_library PREPEND -stdlib++-isystem)

# Nothing is linked, and a header replaces the device libraries.
set(flags -x hip --offload-device-only -S -nogpulib --rocm-path=${rocm} -O3 -DNDEBUG
    -std=c++20 ${standard_library} -Wall -Wextra -Werror
    -include ${CMAKE_CURRENT_SOURCE_DIR}/device_library.hpp
    -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/plugins
    "-isystem$<JOIN:${kokkos_includes},$<SEMICOLON>-isystem>")

# A unity source, which parses Kokkos's headers once.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/gpu/*.cpp
                                    ${PROJECT_SOURCE_DIR}/plugins/hip/*.cpp)
list(APPEND sources ${INLAY_ROUTINE_GPU_SOURCES})
list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" includes ${sources})
file(CONFIGURE OUTPUT kernels.cpp CONTENT "${includes}")

foreach(target IN ITEMS gfx90a gfx942 gfx950 gfx1100 gfx1201 gfx1250)
  set(wave_size 32)  # which older HIP headers expect as a macro
  if(target MATCHES gfx9)
    set(wave_size 64)
  endif()
  add_test(NAME ${target} COMMAND_EXPAND_LISTS
    COMMAND ${INLAY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_assembly.py ${target} ${target}.s
            ${INLAY_AMD_CLANG} "${flags}" --offload-arch=${target}
            -D__AMDGCN_WAVEFRONT_SIZE=${wave_size} kernels.cpp)
  if(NOT INLAY_AMD_CLANG OR NOT INLAY_PYTHON)
    set_tests_properties(${target} PROPERTIES DISABLED ON)
  endif()
endforeach()
