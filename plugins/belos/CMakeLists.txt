# Header-only, so the application supplies Belos and Tpetra.
add_library(inlay_belos INTERFACE)
add_library(Inlay::belos ALIAS inlay_belos)
target_include_directories(inlay_belos INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(inlay_belos INTERFACE inlay)
set_target_properties(inlay_belos PROPERTIES EXPORT_NAME belos)
