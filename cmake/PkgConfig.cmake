# Kokkos has no pkg-config file to require, so inlay.pc lists its flags.

# Appends the transitive link dependencies of `item` to `libraries`.
function(inlay_list_libraries item)
  string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
  if(TARGET ${item})
    get_target_property(type ${item} TYPE)
    if(NOT type STREQUAL INTERFACE_LIBRARY)
      list(APPEND libraries $<TARGET_LINKER_FILE:${item}>)
    endif()
    get_property(dependencies TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
    foreach(dependency IN LISTS dependencies)
      inlay_list_libraries("${dependency}")
    endforeach()
  elseif(item MATCHES "^[-/]")
    list(APPEND libraries ${item})
  elseif(item MATCHES "^[A-Za-z0-9_+.]+$")
    list(APPEND libraries -l${item})
  endif()
  set(libraries ${libraries} PARENT_SCOPE)
endfunction()

function(inlay_install_pkg_config)
  set(libraries "")
  get_target_property(dependencies inlay INTERFACE_LINK_LIBRARIES)
  foreach(dependency IN LISTS dependencies ITEMS Kokkos::kokkoskernels)
    inlay_list_libraries("${dependency}")
  endforeach()
  # A static library must follow all that use it.
  list(REVERSE libraries)
  list(REMOVE_DUPLICATES libraries)
  list(REVERSE libraries)
  list(JOIN libraries " " libraries)

  set(property "$<TARGET_PROPERTY:Kokkos::kokkoskernels,INTERFACE")
  # SHELL: is CMake's prefix for an option of several words, and no compiler accepts it.
  set(options "$<LIST:TRANSFORM,${property}_COMPILE_OPTIONS>,REPLACE,^SHELL:,>")
  if(INLAY_LANGUAGE STREQUAL CUDA)
    set(options "$<LIST:APPEND,${options},-arch=sm_${Kokkos_CUDA_ARCHITECTURES}>")
  endif()
  # -x would make the linker's input files sources.
  set(link_options "$<JOIN:$<FILTER:${options},EXCLUDE,^(-x.*|hip)$>, >")
  set(options "$<JOIN:${options}, >")
  set(standard 20)
  if(Kokkos_CXX_STANDARD GREATER standard)
    set(standard ${Kokkos_CXX_STANDARD})
  endif()
  set(definitions "$<$<BOOL:${property}_COMPILE_DEFINITIONS>>:-D$<JOIN:${property}_COMPILE_DEFINITIONS>, -D>>")
  # Naming /usr/include would put it before the C++ library's wrappers of its headers.
  set(directories "$<FILTER:$<REMOVE_DUPLICATES:${property}_INCLUDE_DIRECTORIES>>,EXCLUDE,^/usr/include$>")
  set(includes "$<$<BOOL:${directories}>:-isystem$<JOIN:${directories}, -isystem>>")

  set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH include_dir ${pkgconfig_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/$<CONFIG>/inlay.pc
       CONTENT "includedir=\${pcfiledir}/${include_dir}
libdir=\${pcfiledir}/..

Name: Inlay
Description: ${PROJECT_DESCRIPTION}
Version: ${PROJECT_VERSION}
Cflags: -std=c++${standard} -I\${includedir}/inlay-kokkoskernels -I\${includedir} ${includes} ${definitions} ${options}
Libs: -L\${libdir} -linlay ${libraries} ${link_options}
" CONDITION $<COMPILE_LANGUAGE:${INLAY_LANGUAGE}>)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/$<CONFIG>/inlay-audit.pc
       CONTENT "Name: Inlay audit
Description: Inlay and Kokkos Kernels in one program, selected by INLAY_AUDIT
Version: ${PROJECT_VERSION}
Requires: inlay = ${PROJECT_VERSION}
Cflags: -DINLAY_AUDIT_BUILD -I\${pcfiledir}/${include_dir}/inlay-audit
Libs: -linlay_audit
" CONDITION $<COMPILE_LANGUAGE:${INLAY_LANGUAGE}>)
  install(FILES ${PROJECT_BINARY_DIR}/$<CONFIG>/inlay.pc ${PROJECT_BINARY_DIR}/$<CONFIG>/inlay-audit.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

inlay_install_pkg_config()
