# Finds Kokkos and Kokkos Kernels, and sets INLAY_GPU to cuda, hip or nothing.

find_package(Kokkos REQUIRED)
find_package(KokkosKernels REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/InlayKokkos.cmake)

if(BUILD_SHARED_LIBS AND TARGET Kokkos::kokkoscore)
  get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
  if(kokkos_type STREQUAL STATIC_LIBRARY)
    message(FATAL_ERROR "A shared Inlay needs a shared Kokkos, or a program would hold two copies "
                        "of it. The one in ${Kokkos_DIR} is static")
  endif()
endif()

set(INLAY_GPU "")
if("CUDA" IN_LIST Kokkos_DEVICES)
  set(INLAY_GPU cuda)
elseif("HIP" IN_LIST Kokkos_DEVICES)
  set(INLAY_GPU hip)
endif()

# A Kokkos with Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE has flags only for the language CUDA or HIP.
set(INLAY_LANGUAGE CXX)
if(Kokkos_COMPILE_LANGUAGE MATCHES "CUDA|HIP")
  set(INLAY_LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
  set(CMAKE_${INLAY_LANGUAGE}_ARCHITECTURES ${Kokkos_${INLAY_LANGUAGE}_ARCHITECTURES})
  set(CMAKE_${INLAY_LANGUAGE}_EXTENSIONS OFF)
  enable_language(${INLAY_LANGUAGE})
endif()
string(TOLOWER ${INLAY_LANGUAGE}_std_20 INLAY_STANDARD_FEATURE)

# Sets INLAY_LANGUAGE on the .cpp files of every target in and below <directory>. The SIMD code does not
# use Kokkos, and stays with the host compiler.
function(inlay_set_source_language directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  list(FILTER targets EXCLUDE REGEX ^inlay_simd_)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    list(TRANSFORM sources PREPEND ${directory}/ REGEX "^[^/]")
    set_property(SOURCE ${sources} DIRECTORY ${directory} PROPERTY LANGUAGE ${INLAY_LANGUAGE})
  endforeach()
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    inlay_set_source_language(${subdirectory})
  endforeach()
endfunction()

if(INLAY_BACKEND MATCHES "cuda|hip" AND NOT INLAY_BACKEND STREQUAL INLAY_GPU)
  message(FATAL_ERROR "The ${INLAY_BACKEND} preset needs a Kokkos with that back end, "
                      "but the one in ${Kokkos_DIR} has ${Kokkos_DEVICES}")
endif()
