# shellcheck shell=bash disable=SC2154
# Installs what is missing, from Debian and conda-forge.

cuda_toolkit=$deps/cuda/toolkit
cuda_version=13.0

has_file() {
  local prefix
  for prefix in "${prefixes[@]}" /usr/local /usr; do
    if compgen -G "$prefix/$1" >/dev/null; then return; fi
  done
  return 1
}

has_library() { has_file "lib*/lib$1.*" || has_file "lib/*/lib$1.*"; }

# Checks for the files that a Debian package provides, which a site module or Spack may also supply.
is_provided() {
  case $1 in
    g++) has_command "${CXX:-g++}" ;;
    ninja-build) has_command ninja ;;
    clang-tools-22) has_file lib/llvm-22/bin/clang-offload-bundler ;;
    lld-22) has_command ld.lld-22 ;;
    libboost-context-dev) has_library boost_context && has_file include/boost/context/fiber.hpp ;;
    libcli11-dev) has_file include/CLI/CLI.hpp ;;
    libgtest-dev) has_library gtest ;;
    libomp-22-dev) has_file lib/llvm-22/lib/clang/22/include/omp.h ;;
    libopenblas-dev) has_file 'lib*/libopenblas.so' || has_file 'lib/*/libopenblas.so' ;;
    libopenmpi-dev) has_command mpicxx ;;
    openmpi-bin) has_command mpiexec ;;
    libtrilinos-*-dev | libamdhip64-dev | rocm-device-libs)
      dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'
      ;;
    *) has_command "$1" ;;
  esac
}

# Installs those of the packages that are not provided, and leaves their names in `missing`.
install_debian_packages() {
  local package apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  missing=()
  for package; do is_provided "$package" || missing+=("$package"); done
  if ((${#missing[@]} == 0)); then return; fi

  has_command apt-get || return
  if ((EUID != 0)); then
    has_command sudo || return
    apt=(sudo "${apt[@]}")
  fi
  log_info "Installing ${missing[*]}"
  if [[ -z ${apt_updated:-} ]]; then
    "${apt[@]}" update || log_warning "could not refresh every package list"
    apt_updated=1
  fi
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

require_packages() {
  install_debian_packages "$@" || exit_with_error "could not install ${missing[*]}: install as root, or put on PATH"
}

# For optional packages, and those that CMake may still find in its own search paths.
try_install_packages() {
  install_debian_packages "$@" || log_warning "could not install ${missing[*]}; continuing without them"
}

# Debian 12 packages CMake 3.25, so apt cannot satisfy this requirement.
require_cmake() {
  local min_version version=none
  min_version=$(sed -nE 's/^cmake_minimum_required\(VERSION (.*)\)$/\1/p' CMakeLists.txt)
  if has_command cmake; then
    version=$(cmake --version | sed -n 's/^cmake version //p')
    if printf '%s\n' "$min_version" "$version" | sort -C -V; then return; fi
  fi
  exit_with_error "CMake $min_version or newer must be first on PATH; found: $version. To get it from conda-forge:
  micromamba create -p <directory> -c conda-forge 'cmake>=$min_version' && export PATH=<directory>/bin:\$PATH"
}

# install_cuda_packages NAME PACKAGE... adds the packages to the private CUDA toolkit, once.
install_cuda_packages() {
  local stamp=$cuda_toolkit/.has-$1 action=install
  shift
  if [[ -e $stamp ]]; then return; fi
  has_command micromamba ||
    exit_with_error "the cuda preset gets CUDA $cuda_version from conda-forge with micromamba, which is not on PATH.
Unpack bin/micromamba from conda-forge's micromamba package into a directory on PATH,
or put your own Kokkos and Kokkos Kernels on CMAKE_PREFIX_PATH."

  if ! compgen -G "$cuda_toolkit/.has-*" >/dev/null; then
    rm -rf "$cuda_toolkit"
    action=create
  fi
  log_info "Installing from conda-forge: $*"
  micromamba "$action" -q -y -p "$cuda_toolkit" --override-channels -c conda-forge "cuda-version=$cuda_version" "$@"
  touch "$stamp"
}
