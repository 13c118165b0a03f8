# ruff: noqa: F403, F405
from pathlib import Path

from spack.package import *


class Runup(CMakePackage):
    """Starts the GPU, MPI and Kokkos with one call, binds each rank to a device, and checks
    whether MPI carries device buffers."""

    # The source is the git checkout that holds this recipe.
    git = Path(__file__).resolve().parents[4].as_uri()
    version("main", branch="main")

    license("BSD-3-Clause")

    # No kernel is compiled, so the back ends need no cuda_arch or amdgpu_target.
    variant("cuda", default=False, description="Use NVIDIA GPUs")
    variant("rocm", default=False, description="Use AMD GPUs")
    variant("level_zero", default=False, description="Use Intel GPUs")
    variant("mpi", default=True, description="Start MPI, and check its device buffers")
    variant("kokkos", default=False, description="Start Kokkos")
    variant("fortran", default=False, description="Build the Fortran module")
    variant("python", default=False, description="Install the Python package")
    variant("hwloc", default=True, description="Read the node's topology")
    variant("shared", default=True, description="Build a shared library")

    for pair in ("+cuda +rocm", "+cuda +level_zero", "+rocm +level_zero"):
        conflicts(pair, msg="a build has one back end")
    conflicts("+python ~shared", msg="Python cannot load a static library")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+kokkos")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.22:", type="build")
    depends_on("jansson")
    depends_on("cuda", when="+cuda")
    depends_on("hip +rocm", when="+rocm")
    depends_on("oneapi-level-zero", when="+level_zero")
    depends_on("mpi", when="+mpi")
    depends_on("hwloc@2.1:", when="+hwloc")
    extends("python", when="+python")
    depends_on("python@3.9:", type=("build", "run"), when="+python")

    depends_on("kokkos@3.4:", when="+kokkos")
    depends_on("kokkos +shared", when="+kokkos +shared")
    for ours, theirs in (("cuda", "cuda"), ("rocm", "rocm"), ("level_zero", "sycl")):
        depends_on(f"kokkos +{theirs}", when=f"+kokkos +{ours}")
        depends_on(f"kokkos ~{theirs}", when=f"+kokkos ~{ours}")

    def cmake_args(self):
        spec = self.spec
        defines = {"RUNUP_BACKEND": "host", "RUNUP_BUILD_TESTS": False}
        for part in ("mpi", "kokkos", "fortran", "python", "hwloc"):
            defines[f"RUNUP_WITH_{part.upper()}"] = spec.satisfies(f"+{part}")
        defines["BUILD_SHARED_LIBS"] = spec.satisfies("+shared")

        if spec.satisfies("+cuda"):
            defines.update(RUNUP_BACKEND="cuda", CUDAToolkit_ROOT=spec["cuda"].prefix)
        if spec.satisfies("+rocm"):
            defines.update(RUNUP_BACKEND="hip", ROCM_PATH=spec["hip"].prefix)
        if spec.satisfies("+level_zero"):
            loader = spec["oneapi-level-zero"].prefix
            defines.update(RUNUP_BACKEND="level-zero", LEVEL_ZERO_ROOT=loader)
        if spec.satisfies("+mpi"):
            defines["MPI_C_COMPILER"] = spec["mpi"].mpicc
        if spec.satisfies("+kokkos"):
            defines["Kokkos_ROOT"] = spec["kokkos"].prefix
        # A Kokkos for CUDA redirects the compiler itself.
        if spec.satisfies("+kokkos +rocm"):
            defines["CMAKE_CXX_COMPILER"] = spec["hip"].hipcc
        if spec.satisfies("+python"):
            defines["Python3_EXECUTABLE"] = python.path
            defines["RUNUP_INSTALL_PYTHONDIR"] = python_purelib
        return [self.define(name, value) for name, value in defines.items()]
