# Builds as a project of its own too, against an installed Inlay.
cmake_minimum_required(VERSION 4.4)
project(InlayPluginExample LANGUAGES CXX)

if(NOT TARGET Inlay::inlay)
  set(CMAKE_CXX_EXTENSIONS OFF)
  find_package(Inlay REQUIRED)
endif()

add_library(rank_one rank_one.cpp)
inlay_plugin(rank_one rank_one)

add_executable(example_plugin main.cpp)
target_link_libraries(example_plugin PRIVATE Inlay::kokkoskernels rank_one)
