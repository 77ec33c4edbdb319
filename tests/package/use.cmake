# Provides Inlay to an external project under WORK by METHOD, then builds and runs that project.

cmake_minimum_required(VERSION 4.4)

function(run_command)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(consumer ${SOURCE}/tests/package/consumer)
set(configure ${CMAKE_COMMAND} -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER}
    "-DCMAKE_CXX_FLAGS=${FLAGS}")

# build_and_run(<project> <program> [cmake argument...]) builds a copy outside the source tree.
function(build_and_run project program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "")
  file(COPY ${project}/ DESTINATION ${WORK}/${program})
  execute_process(COMMAND ${configure} -S ${WORK}/${program} -B ${WORK}/${program}/build
                  ${arg_UNPARSED_ARGUMENTS} COMMAND_ERROR_IS_FATAL ANY)
  run_command(${CMAKE_COMMAND} --build ${WORK}/${program}/build)
  run_command(${WORK}/${program}/build/${program})
endfunction()

function(install_and_move)
  run_command(${CMAKE_COMMAND} --install ${BUILD} --config "${CONFIG}" --prefix ${WORK}/installed)
  file(RENAME ${WORK}/installed ${WORK}/moved)
endfunction()

# expect_configure_error(<phrase> [cmake argument...])
function(expect_configure_error phrase)
  execute_process(COMMAND ${configure} -S ${consumer} -B ${WORK}/refused --fresh
                  -DCMAKE_PREFIX_PATH=${WORK}/moved ${ARGN} RESULT_VARIABLE status ERROR_VARIABLE error_output)
  string(REGEX REPLACE "[ \n]+" " " error_output "${error_output}")
  if(status EQUAL 0 OR NOT error_output MATCHES "${phrase}")
    message(FATAL_ERROR "Configuring did not fail with \"${phrase}\": ${error_output}")
  endif()
endfunction()

# expect_output(<pattern> <variable=value> <program>) matches both output streams.
function(expect_output pattern variable program)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env ${variable} ${program}
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "With ${variable}, ${program} did not print \"${pattern}\": ${output}")
  endif()
endfunction()

function(check_audit program)
  expect_output("ran in Inlay" INLAY_AUDIT=inlay ${program})
  expect_output("ran in Kokkos Kernels" INLAY_AUDIT=kokkoskernels ${program})
  expect_output("speed-up.* sum f64.*does not serve.* fill" INLAY_AUDIT=both ${program})
  expect_output("must be inlay, kokkoskernels or both" INLAY_AUDIT=all ${program})
endfunction()

file(REMOVE_RECURSE ${WORK})
unset(ENV{CMAKE_PREFIX_PATH})

if(METHOD STREQUAL moved)
  install_and_move()
  build_and_run(${consumer} consumer -DCMAKE_PREFIX_PATH=${WORK}/moved "-DCOMPONENTS=${COMPONENTS}"
                -DWITH_AUDIT=ON)
  check_audit(${WORK}/consumer/build/audited)
  if(teuchos IN_LIST COMPONENTS)
    expect_output("split 2" INLAY_SETTINGS_FILE=${SOURCE}/tests/teuchos/format_1.yaml
                  ${WORK}/consumer/build/settings_file)
  endif()
  build_and_run(${SOURCE}/examples/plugin example_plugin -DCMAKE_PREFIX_PATH=${WORK}/moved)

elseif(METHOD STREQUAL cpack)
  run_command(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -C "${CONFIG}" -B ${WORK}/package)
  file(GLOB archive ${WORK}/package/Inlay-*.tar.gz)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${WORK}/unpacked)
  file(REMOVE_RECURSE ${WORK}/package)
  file(GLOB prefix ${WORK}/unpacked/*)
  # Kokkos Kernels' directory uses -I here, as in a Trilinos that is built to request that.
  build_and_run(${consumer} consumer -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON)

elseif(METHOD STREQUAL pkg_config)
  install_and_move()
  set(ENV{PKG_CONFIG_PATH} ${WORK}/moved/${LIBDIR}/pkgconfig)
  execute_process(COMMAND pkg-config --cflags --libs inlay OUTPUT_VARIABLE flags
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(flags UNIX_COMMAND "${FLAGS} ${flags}")
  # Like Tpetra's headers, the source is beside Kokkos Kernels'. Like PETSc, it lists those first.
  file(GLOB headers ${KERNELS_HEADERS}/KokkosBlas[123]_*.hpp)
  file(COPY ${consumer}/main.cpp ${headers} DESTINATION ${WORK}/beside)
  # -std=c++17 simulates a compiler whose default is older than the standard that inlay.pc sets.
  run_command(${COMPILER} -std=c++17 ${WORK}/beside/main.cpp -I${KERNELS_HEADERS} ${flags}
       -o ${WORK}/consumer -Wl,-rpath,${WORK}/moved/${LIBDIR})
  run_command(${WORK}/consumer)

  execute_process(COMMAND pkg-config --cflags --libs inlay-audit OUTPUT_VARIABLE flags
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(flags UNIX_COMMAND "${FLAGS} ${flags}")
  run_command(${COMPILER} ${consumer}/audited.cpp ${flags} -o ${WORK}/audited
              -Wl,-rpath,${WORK}/moved/${LIBDIR})
  check_audit(${WORK}/audited)

elseif(METHOD STREQUAL fetch_content)
  # A repository of the working tree, including uncommitted changes.
  foreach(part IN ITEMS CMakeLists.txt LICENSE cmake include plugins src)
    file(COPY ${SOURCE}/${part} DESTINATION ${WORK}/inlay)
  endforeach()
  set(git git -C ${WORK}/inlay -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false)
  run_command(${git} init -q -b main)
  run_command(${git} add .)
  run_command(${git} commit -q -m Inlay)
  build_and_run(${consumer} consumer -DINLAY_URL=file://${WORK}/inlay -DINLAY_ENABLE_MPI=OFF
                -DINLAY_UNITY=ON -DINLAY_AVX=OFF -DKokkos_DIR=${Kokkos_DIR} -DKokkosKernels_DIR=${KokkosKernels_DIR})

elseif(METHOD STREQUAL refusals)
  install_and_move()
  file(WRITE ${WORK}/kokkos/KokkosConfig.cmake
       "include(${Kokkos_DIR}/KokkosConfig.cmake)\nset(Kokkos_DEVICES THREADS)\n")
  file(COPY ${Kokkos_DIR}/KokkosConfigVersion.cmake DESTINATION ${WORK}/kokkos)
  expect_configure_error("not the one that Inlay was built with.*THREADS" -DKokkos_DIR=${WORK}/kokkos)
  expect_configure_error("no component lapack" -DCOMPONENTS=lapack)

else()
  message(FATAL_ERROR "Unknown METHOD: ${METHOD}")
endif()
