# An external project. It fetches Inlay from the git repository INLAY_URL if that is set.
cmake_minimum_required(VERSION 4.4)
project(Consumer LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

if(INLAY_URL)
  find_package(Kokkos REQUIRED)
  find_package(KokkosKernels REQUIRED)
  # [fetch]
  include(FetchContent)
  FetchContent_Declare(Inlay GIT_REPOSITORY ${INLAY_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Inlay)
  # [fetch]
else()
  find_package(Inlay 0.1 REQUIRED COMPONENTS ${COMPONENTS})
endif()

# Inlay's overloads must be selected even when Kokkos Kernels is linked first.
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Kokkos::kokkoskernels Inlay::kokkoskernels)

foreach(component IN LISTS COMPONENTS)
  target_sources(consumer PRIVATE ${component}.cpp)
  target_link_libraries(consumer PRIVATE Inlay::${component})
endforeach()

if(teuchos IN_LIST COMPONENTS)
  add_executable(settings_file settings_file.cpp)
  target_link_libraries(settings_file PRIVATE Inlay::teuchos)
endif()

if(WITH_AUDIT)
  add_executable(audited audited.cpp)
  target_link_libraries(audited PRIVATE Kokkos::kokkoskernels Inlay::audit)
endif()
