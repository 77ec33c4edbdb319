# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import pathlib

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

from spack.package import *


class Inlay(CMakePackage, CudaPackage, ROCmPackage):
    """A back end for Kokkos Kernels' BLAS, on HIP, CUDA and CPUs."""

    # The checkout that holds this recipe.
    git = pathlib.Path(__file__).resolve().parents[5].as_uri()

    license("Apache-2.0 WITH LLVM-exception")

    test_requires_compiler = True

    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("openmp", default=True, description="Run host calls on OpenMP threads")
    variant("mpi", default=False, description="Build Inlay::mpi")
    variant("teuchos", default=False, description="Build Inlay::teuchos")
    variant("vendor", default=False, description="Register cuBLAS, rocBLAS or a BLAS too")

    depends_on("cxx", type="build")
    depends_on("cmake@4.4:", type="build")
    depends_on("kokkos@4.5:5.3 +serial")
    depends_on("kokkos-kernels@4.5:5.3")
    conflicts("^kokkos cxxstd=17", msg="Inlay is C++20, so Kokkos needs cxxstd=20 or later")
    depends_on("kokkos +shared", when="+shared")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos ~openmp", when="~openmp")
    depends_on("mpi", when="+mpi")
    # Trilinos 17 is the first release that builds as C++20. It pins the Kokkos release.
    depends_on("trilinos@17 +kokkos", when="+teuchos")

    conflicts("+cuda", when="+rocm", msg="Kokkos has one GPU back end at a time")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPU with cuda_arch")
    conflicts("amdgpu_target=none", when="+rocm", msg="name the GPU with amdgpu_target")

    # The solver never chooses a GPU target by itself, so Kokkos and Trilinos are each given it.
    depends_on("kokkos ~cuda", when="~cuda")
    with when("+cuda"):
        depends_on("cuda@12:13")
        depends_on("kokkos +cuda +wrapper")
        # Kokkos 4 fails to configure without this variant, and Kokkos 5 does not have it.
        depends_on("kokkos +cuda_lambda", when="^kokkos@4")
    for _target in CudaPackage.cuda_arch_values:
        _gpu = f"+cuda cuda_arch={_target}"
        depends_on(f"kokkos {_gpu}", when=_gpu)
        depends_on(f"trilinos +wrapper {_gpu}", when=f"+teuchos {_gpu}")

    depends_on("kokkos ~rocm", when="~rocm")
    for _target in ROCmPackage.amdgpu_targets:
        _gpu = f"+rocm amdgpu_target={_target}"
        depends_on(f"kokkos {_gpu}", when=_gpu)
        depends_on(f"trilinos {_gpu}", when=f"+teuchos {_gpu}")

    depends_on("rocblas", when="+vendor +rocm")
    depends_on("blas", when="+vendor ~cuda ~rocm")

    consumer = "tests/package/consumer"

    def get_kokkos_args(self):
        # An external dependency in /usr may stand beside another Kokkos.
        args = [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define("KokkosKernels_ROOT", self.spec["kokkos-kernels"].prefix),
        ]
        if self.spec.satisfies("+rocm"):
            args.append(self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc))
        if self.spec.satisfies("+cuda"):
            args.append(self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx))
        return args

    def get_blas_args(self):
        # Left to itself, CMake would take whichever BLAS the system has.
        if self.spec.satisfies("+vendor ~cuda ~rocm"):
            return [self.define("BLAS_LIBRARIES", self.spec["blas"].libs.joined(";"))]
        return [self.define("CMAKE_DISABLE_FIND_PACKAGE_BLAS", True)]

    def cmake_args(self):
        return [
            *self.get_kokkos_args(),
            *self.get_blas_args(),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("INLAY_ENABLE_MPI", "mpi"),
            self.define_from_variant("INLAY_ENABLE_TEUCHOS", "teuchos"),
            self.define_from_variant("INLAY_VENDOR", "vendor"),
            self.define("INLAY_BUILD_EXAMPLES", False),
            self.define("INLAY_BUILD_TESTS", False),
            self.define("INLAY_BUILD_PERF", False),
        ]

    @run_after("install")
    def cache_consumer_sources(self):
        cache_extra_test_sources(self, [self.consumer])

    def test_consumer(self):
        """build a project against the install, and check that Inlay serves its calls"""
        source = join_path(self.test_suite.current_test_cache_dir, self.consumer)
        prefixes = [self.prefix] + [d.prefix for d in self.spec.dependencies(deptype="link")]
        components = [c for c in ("mpi", "teuchos") if self.spec.satisfies(f"+{c}")]
        cmake = Executable(self.spec["cmake"].prefix.bin.cmake)
        with working_dir(join_path(source, "build"), create=True):
            cmake(
                source,
                self.define("CMAKE_PREFIX_PATH", prefixes),
                self.define("COMPONENTS", components),
                *self.get_kokkos_args(),
            )
            cmake("--build", ".")
            Executable("./consumer")()
