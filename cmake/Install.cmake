include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Inlay)
install(TARGETS inlay inlay_kokkoskernels inlay_audit inlay_belos EXPORT InlayTargets)
install(DIRECTORY include/inlay plugins/belos/include/inlay TYPE INCLUDE)
install(DIRECTORY plugins/kokkoskernels/include/
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/inlay-kokkoskernels)
install(DIRECTORY plugins/audit/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/inlay-audit)
install(EXPORT InlayTargets NAMESPACE Inlay:: DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/Inlay)

foreach(component IN LISTS INLAY_COMPONENTS)
  install(TARGETS inlay_${component} EXPORT InlayTargets_${component})
  install(DIRECTORY plugins/${component}/include/inlay TYPE INCLUDE)
  install(EXPORT InlayTargets_${component} NAMESPACE Inlay:: DESTINATION ${package_dir})
endforeach()

inlay_describe_kokkos(INLAY_KOKKOS)
configure_package_config_file(cmake/InlayConfig.cmake.in InlayConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(InlayConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/InlayConfig.cmake ${PROJECT_BINARY_DIR}/InlayConfigVersion.cmake
              cmake/InlayKokkos.cmake cmake/InlayPlugin.cmake cmake/InlayTeuchos.cmake
        DESTINATION ${package_dir})

include(cmake/PkgConfig.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git" "/\\.deps/" "^${PROJECT_SOURCE_DIR}/build/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
