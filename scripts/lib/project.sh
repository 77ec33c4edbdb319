# shellcheck shell=bash disable=SC2154
# Chooses a Kokkos and configures build/<preset> against it.

# Prints the directory of a package's CMake files, if it is on CMAKE_PREFIX_PATH.
find_package_directory() {
  local prefix directory
  for prefix in "${prefixes[@]}"; do
    [[ $prefix ]] || continue
    for directory in "$prefix" "$prefix"/{lib*,lib/*,share}/cmake/"$1"; do
      if [[ -f $directory/$1Config.cmake ]]; then
        realpath -s "$directory"
        return
      fi
    done
  done
}

has_local_kokkos_kernels() {
  local prefixes=("$HOME/.local")
  [[ $(find_package_directory KokkosKernels) ]]
}

# Prints a value that Kokkos recorded when it was built. Trilinos' own build records none.
get_kokkos_setting() {
  local file=$kokkos_dir/KokkosConfigCommon.cmake
  if [[ -f $file ]]; then sed -nE "s/^set\($1 \"?([^\"]*)\"?\)$/\1/Ip" "$file"; fi
}

# These presets use Debian's binary Trilinos instead of building Kokkos.
uses_debian_trilinos() { [[ $preset == trilinos || $preset == ?san ]]; }

# Sets `kokkos_dir`, `kernels_dir` and `uses_private_kokkos`, building Kokkos if there is none.
choose_kokkos() {
  if [[ $preset == local ]]; then
    has_local_kokkos_kernels || exit_with_error "the local preset needs a Kokkos Kernels under $HOME/.local"
    prefixes=("$HOME/.local" "${prefixes[@]}")
  fi
  kokkos_dir=$(find_package_directory Kokkos)
  uses_private_kokkos=false
  if [[ -z $kokkos_dir ]] && uses_debian_trilinos; then
    require_packages g++ libopenmpi-dev openmpi-bin libtrilinos-{kokkos,kokkos-kernels,teuchos,epetra,tpetra,belos}-dev
    prefixes+=(/usr)
    kokkos_dir=$(find_package_directory Kokkos)
  elif [[ -z $kokkos_dir || $kokkos_dir == "$deps/$preset"/* ]]; then
    uses_private_kokkos=true
    case $preset in
      cuda) require_packages g++-12 ;;
      hip) require_packages g++-12 clang-22 clang-tools-22 lld-22 libamdhip64-dev rocm-device-libs ;;
      *) require_packages g++ ;;
    esac
    build_kokkos
    prefixes=("$deps/$preset" "${prefixes[@]}")
    kokkos_dir=$(find_package_directory Kokkos)
  fi

  kernels_dir=$(find_package_directory KokkosKernels)
  [[ $kernels_dir ]] || exit_with_error "CMAKE_PREFIX_PATH has a Kokkos ($kokkos_dir) but no Kokkos Kernels"
  local devices
  devices=$(get_kokkos_setting Kokkos_DEVICES)
  if [[ $preset =~ cuda|hip && $devices && ";$devices;" != *";${preset^^};"* ]]; then
    exit_with_error "the $preset preset needs a Kokkos with ${preset^^}, and the one in $kokkos_dir has $devices"
  fi
}

# Sets `compiler` and `launcher`. CXX overrides Kokkos's compiler, unless only that one can work.
choose_compiler() {
  compiler=$(get_kokkos_setting Kokkos_CXX_COMPILER)
  if [[ $preset == host ]] || ! $uses_private_kokkos; then compiler=${CXX:-$compiler}; fi
  if [[ -z ${CXX:-} ]] && ! has_command "$compiler"; then
    if [[ $preset == hip ]]; then compiler=hipcc; else compiler=g++; fi
    require_packages "$compiler"
  fi
  compiler=$(command -v "$compiler")

  launcher=
  # On a cache hit, ccache corrupts nvcc's dependency file, and the object is then never rebuilt.
  if has_command ccache && [[ $(get_kokkos_setting Kokkos_CXX_COMPILER_ID) != NVIDIA ]]; then launcher=$ccache_launcher; fi
}

set_up_toolchain() {
  if [[ ${CXX:-} ]] && ! has_command "$CXX"; then exit_with_error "CXX names no compiler: $CXX"; fi
  require_cmake
  require_packages ninja-build
  try_install_packages ccache
  choose_kokkos
  choose_compiler
}

install_test_packages() {
  local packages=(libgtest-dev libboost-context-dev libcli11-dev libopenmpi-dev openmpi-bin python3)
  case $preset in
    cuda) if $uses_private_kokkos; then install_cuda_packages vendor lib{cublas,cusolver,cusparse}-dev; fi ;;
    hip) packages+=(clang-22 lld-22) ;;
    *) packages+=(libopenblas-dev pkgconf git) ;;
  esac
  try_install_packages "${packages[@]}"
}

# configure_project [cmake argument...]
# Tests and benchmark are off in a new build directory, and otherwise keep their cached values.
configure_project() {
  local build=build/$preset stack initial_options=()
  stack=(-DKokkos_DIR="$kokkos_dir" -DKokkosKernels_DIR="$kernels_dir" -DCMAKE_CXX_COMPILER="$compiler"
    -DCMAKE_PREFIX_PATH="$(IFS=';' && echo "${prefixes[*]}")")
  if [[ $preset == cuda ]] && $uses_private_kokkos; then stack+=(-DCUDAToolkit_ROOT="$cuda_toolkit"); fi

  # Discard a cache that was configured for another Kokkos or compiler.
  if [[ ! -e $build/CMakeCache.txt || $(cat "$build/stack" 2>/dev/null) != "${stack[*]}" ]]; then
    rm -rf "$build"/{stack,CMakeCache.txt,CMakeFiles}
    initial_options=(-DINLAY_BUILD_TESTS=OFF -DINLAY_BUILD_PERF=OFF)
  fi

  log_info "Configuring $build with the Kokkos in ${kokkos_dir#"$PWD"/}"
  cmake --preset "$preset" -Wno-unused-cli "${stack[@]}" -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" \
    "${initial_options[@]}" "$@"
  echo "${stack[*]}" >"$build/stack"
}
