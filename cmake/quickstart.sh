#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat <<'TEXT'
usage: cmake/quickstart.sh run|test [CMake options...]

Installs what is missing (nothing where modules are loaded) and builds in build/run or build/test.
  run    then runs `runup doctor` on 4 ranks: on a GPU if one is usable, else on the host
  test   then runs the tests, in every configuration that this machine can build
TEXT
}

cd "$(dirname "$(readlink -f "$0")")/.."
# shellcheck source=cmake/packages.sh
source cmake/packages.sh

basics=(gcc g++ cmake make ninja-build pkgconf libhwloc-dev libjansson-dev)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(($(nproc) < 16 ? $(nproc) : 16))}

prepare() {
  install_packages "${basics[@]}" "$@"
  if ! have cmake; then
    say "CMake 3.22 or later is needed"
    exit 1
  fi
  if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
}

# Without a toolkit, the runtime and its headers are enough.
provide_cuda() {
  local folder=$PWD/build/conda/cuda platform=linux-64
  if have nvcc || have_header cuda_runtime_api.h || [[ -d /usr/local/cuda/include ||
    -n ${CUDAToolkit_ROOT:-}${CUDA_HOME:-}${CUDA_PATH:-} ]]; then
    return
  fi
  [[ $(uname -m) != aarch64 ]] || platform=linux-aarch64
  if from_conda_forge "$folder" "the CUDA runtime" \
    cuda-cudart-dev=12.4 "cuda-crt-dev_$platform=12.4" cuda-driver-dev; then
    export CUDAToolkit_ROOT=$folder
  fi
}

# The tests are configured but not built, because they know which launcher belongs to this MPI.
build_command() {
  cmake -S . -B build/run -DRUNUP_BUILD_TESTS=ON -DRUNUP_WITH_KOKKOS=AUTO \
    -DRUNUP_WITH_FORTRAN=OFF "$@" &&
    cmake --build build/run --target runup_cli
}

doctor() {
  local launcher launch=()
  launcher=$(sed -n 's/^RUNUP_TEST_LAUNCHER:[A-Z]*=//p' build/run/CMakeCache.txt)
  if [[ -x $launcher ]]; then launch=("$launcher" -n "$1"); else say "no MPI launcher: one process"; fi
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
    PRTE_MCA_rmaps_default_mapping_policy=${PRTE_MCA_rmaps_default_mapping_policy:-:oversubscribe} \
    "${launch[@]}" build/run/bin/runup doctor
}

run_doctor() {
  local backend=host reason="no GPU was found"
  prepare mpi-default-dev mpi-default-bin
  if [[ $(nvidia-smi -L 2>/dev/null) == GPU* ]]; then
    backend=cuda
    provide_cuda
  elif [[ -r /dev/kfd && -w /dev/kfd ]]; then
    backend=hip
    [[ -d ${ROCM_PATH:-/opt/rocm} ]] || install_packages libamdhip64-dev
  fi
  if [[ $backend != host ]]; then
    if build_command -DRUNUP_BACKEND=$backend "$@" &&
      RUNUP_DEVICE_MPI=off doctor 1 >build/run/trial.log 2>&1; then
      say "running on the GPU, with the $backend back end"
      doctor 4
      return
    fi
    [[ ! -e build/run/trial.log ]] || cat build/run/trial.log
    reason="the GPU is not usable with $backend (see above)"
  fi
  # A Kokkos that was built for a GPU cannot go with the host back end.
  build_command -DRUNUP_BACKEND=host -DRUNUP_WITH_KOKKOS=OFF "$@"
  say "$reason: running on the host back end"
  doctor 4
}

run_tests() {
  local openmpi5=$PWD/build/conda/openmpi5 options=()
  prepare libopenmpi-dev openmpi-bin libmpich-dev mpich libamdhip64-dev libtrilinos-kokkos-dev \
    libgtest-dev libgmock-dev iproute2 gfortran git dpkg-dev file libgomp-plugin-nvptx1
  # Large, or daemons: not for a user's machine, where their tests are skipped.
  if [[ ${CI:-} == true ]]; then
    install_packages slurmctld slurmd slurm-client lammps libpetsc-real-dev python3-mpi4py
  fi
  provide_cuda
  if from_conda_forge "$openmpi5" "CUDA-aware Open MPI 5" openmpi=5 ucx; then
    options+=("-DRUNUP_TEST_OPENMPI5_ROOT=$openmpi5")
  fi
  cmake --preset test "${options[@]}" "$@"
  cmake --build --preset test
  ctest --preset test --parallel "${CTEST_PARALLEL_LEVEL:-$CMAKE_BUILD_PARALLEL_LEVEL}"
}

case ${1:-} in
run) run_doctor "${@:2}" ;;
test) run_tests "${@:2}" ;;
-h | --help) usage ;;
*)
  usage >&2
  exit 2
  ;;
esac
