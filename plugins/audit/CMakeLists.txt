add_library(inlay_audit difference.cpp intercept.cpp report.cpp snapshot.cpp unserved.cpp)
inlay_component(audit)
target_include_directories(inlay_audit PUBLIC $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/inlay-audit>)
target_compile_definitions(inlay_audit INTERFACE INLAY_AUDIT_BUILD)
target_link_libraries(inlay_audit INTERFACE inlay_kokkoskernels)
set_target_properties(inlay_audit PROPERTIES EXPORT_NO_SYSTEM ON)  # as for Inlay::kokkoskernels
inlay_compile_by_directory(inlay_audit)
