# add_simd_target(<name> [compile option...]) compiles the SIMD kernels for one instruction set.
# They use no Kokkos, and go to the host compiler alone. Their sums must not depend on where a
# compiler chooses to fuse.
function(add_simd_target name)
  set(target inlay_simd_${name})
  string(TOUPPER INLAY_SIMD_${name} definition)
  add_library(${target} OBJECT ${name}.cpp reduce_${name}.cpp ${INLAY_ROUTINE_SIMD_SOURCES})
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_definitions(${target} PRIVATE ${definition})
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:inlay,SOURCE_DIR>
                             ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/plugins)
  target_compile_options(${target} PRIVATE -ffp-contract=off ${ARGN})
  if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    target_compile_options(${target} PRIVATE --host-only)
  elseif(INLAY_GPU STREQUAL hip)
    target_compile_options(${target} PRIVATE -xc++)
  endif()
  target_sources(inlay PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

option(INLAY_AVX "Compile the AVX2 and AVX-512 kernels on x86-64" ON)
mark_as_advanced(INLAY_AVX)

target_sources(inlay PRIVATE components.cpp)
add_simd_target(baseline)
if(INLAY_AVX AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Every processor with AVX2 has F16C.
  add_simd_target(avx2 -mavx2 -mfma -mf16c)
  add_simd_target(avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mf16c)
  target_compile_definitions(inlay PRIVATE INLAY_AVX)
endif()
