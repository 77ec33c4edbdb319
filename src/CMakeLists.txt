file(GLOB_RECURSE sources CONFIGURE_DEPENDS runtime/*.cpp routines/*.cpp)
list(REMOVE_ITEM sources ${INLAY_ROUTINE_GPU_SOURCES} ${INLAY_ROUTINE_SIMD_SOURCES})
add_library(inlay arch/device.cpp arch/launch_gpu.cpp arch/memory.cpp arch/probe_host.cpp
                  arch/printing.cpp arch/signals.cpp arch/stream.cpp ${sources})
add_library(Inlay::inlay ALIAS inlay)
if(INLAY_GPU)
  target_sources(inlay PRIVATE arch/probe_${INLAY_GPU}.cpp ${INLAY_ROUTINE_GPU_SOURCES})
endif()

target_compile_features(inlay PUBLIC cxx_std_20 ${INLAY_STANDARD_FEATURE})
target_include_directories(inlay
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(inlay PUBLIC Kokkos::kokkos)
set_target_properties(inlay PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
