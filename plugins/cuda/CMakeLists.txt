target_sources(inlay PRIVATE components.cpp half.cpp skinny.cpp waves.cpp)

find_package(CUDAToolkit REQUIRED)
if(NOT Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA OR CUDAToolkit_VERSION VERSION_LESS 12.5)
  return()
endif()

# ptxas ignores setmaxnreg in relocatable device code. These objects cannot be whole-program code
# either, because desul's headers require the mode that Kokkos was built in.
if(Kokkos_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE)
  message(STATUS "Inlay: omitting the sm_90a kernels, because Kokkos uses relocatable device code")
  return()
endif()

add_library(inlay_hopper OBJECT hopper.cpp wgmma/half.cpp wgmma/slices.cpp
                                ${PROJECT_SOURCE_DIR}/src/arch/hopper.cpp)
target_compile_features(inlay_hopper PRIVATE ${INLAY_STANDARD_FEATURE})
target_include_directories(inlay_hopper PRIVATE ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(inlay_hopper PRIVATE Kokkos::kokkos)
target_sources(inlay PRIVATE $<TARGET_OBJECTS:inlay_hopper>)
target_compile_definitions(inlay PRIVATE INLAY_HOPPER)

# Hopper's own instructions need the target sm_90a, whatever Kokkos was built for.
if(INLAY_LANGUAGE STREQUAL CUDA)
  set_property(TARGET inlay_hopper APPEND PROPERTY CUDA_ARCHITECTURES 90a-real)
else()
  # nvcc_wrapper takes only one target, so this one reaches nvcc through its environment.
  get_property(kokkos_rule GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  set_target_properties(inlay_hopper PROPERTIES RULE_LAUNCH_COMPILE
    "env NVCC_APPEND_FLAGS=-gencode=arch=compute_90a,code=sm_90a ${kokkos_rule}")
endif()
