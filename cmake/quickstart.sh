#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat <<'TEXT'
usage: cmake/quickstart.sh run [CMake options...]
       cmake/quickstart.sh test [--core | --all] [CMake options...]

Installs what is missing (nothing where modules are loaded) and builds in build/run or build/test.
  run    then runs `runup doctor` and an example on 4 ranks: on a GPU, or else on a simulated one
  test   then runs the tests of one configuration, but for the slow ones. --core adds those, and
         what differs in the main other configurations. --all runs everything in every one
TEXT
}

cd "$(dirname "$(readlink -f "$0")")/.."
# shellcheck source=cmake/packages.sh
source cmake/packages.sh

basics=(gcc g++ cmake make ninja-build pkgconf libhwloc-dev libjansson-dev)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(($(nproc) < 16 ? $(nproc) : 16))}

start_log() {
  log=$1/quickstart.log
  mkdir -p "$1"
  : >"$log"
  say "the details go to $log"
}

# logged WHAT COMMAND...: shows one line, with a dot for every few seconds that the command takes.
logged() {
  local began=$SECONDS status=0
  printf 'runup: %s .' "$1" >&2
  { while sleep 5 2>&- && kill -0 $$ 2>&-; do printf . >&2; done; } >&- &
  "${@:2}" >>"$log" 2>&1 || status=$?
  kill $!
  if ((status == 0)); then
    echo " $((SECONDS - began)) s" >&2
  else
    echo " failed. $log ends with:" >&2
    tail -n 30 "$log" >&2
  fi
  return "$status"
}

prepare() {
  install_packages "${basics[@]}" "$@"
  if ! have cmake; then
    say "CMake 3.22 or later is needed"
    exit 1
  fi
  if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
}

# provide_cuda [PACKAGE...]: without a toolkit, the runtime and its headers are enough.
provide_cuda() {
  local folder=$PWD/build/conda/${1:-cuda} platform=linux-64
  if have nvcc || have_header cuda_runtime_api.h || [[ -d /usr/local/cuda/include ||
    -n ${CUDAToolkit_ROOT:-}${CUDA_HOME:-}${CUDA_PATH:-} ]]; then
    return
  fi
  [[ $(uname -m) != aarch64 ]] || platform=linux-aarch64
  from_conda_forge "$folder" "the CUDA runtime" cuda-version=12.4 cuda-cudart-dev \
    "cuda-crt-dev_$platform" cuda-driver-dev "$@" && export CUDAToolkit_ROOT=$folder
}

provide_hip() {
  [[ -d ${ROCM_PATH:-/opt/rocm} ]] || install_packages libamdhip64-dev
}

cached() { sed -n "s/^$1:[A-Z]*=//p" build/run/CMakeCache.txt; }

# The tests are configured but not built. They know this MPI's launcher, and hold the simulated GPU.
configure_and_build() {
  local targets=(runup_cli runup_sim)
  logged configuring cmake -S . -B build/run -DRUNUP_BUILD_TESTS=ON -DRUNUP_WITH_KOKKOS=AUTO \
    -DRUNUP_WITH_FORTRAN=OFF "$@" || return
  [[ $(cached runup_HAVE_MPI) != ON ]] || targets+=(halo runup_shim)
  logged building cmake --build build/run --target "${targets[@]}"
}

# launch RANKS COMMAND...
launch() {
  local launcher=("$(cached RUNUP_TEST_LAUNCHER)" -n "$1")
  [[ -x ${launcher[0]} ]] || launcher=()
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
    PRTE_MCA_rmaps_default_mapping_policy=${PRTE_MCA_rmaps_default_mapping_policy:-:oversubscribe} \
    "${launcher[@]}" "${@:2}"
}

# show_job TITLE COMMAND...: the job's stderr holds repeats of doctor's findings.
show_job() {
  printf '\n== %s\n' "$1"
  launch 4 "${@:2}" 2>>"$log" && return
  say "the job failed. $log ends with:"
  tail -n 30 "$log" >&2
  return 1
}

# show_main_job WHERE [COMMAND THAT STARTS A RANK...]
show_main_job() {
  show_job "runup doctor, $1" "${@:2}" build/run/bin/runup doctor
  if [[ $(cached runup_HAVE_MPI) != ON ]]; then
    say "no MPI was found, so that was one process, and the halo example is left out"
    return
  fi
  show_job "The halo example, $1" "${@:2}" build/run/tests/example/halo
}

show_simulated_job() {
  local folder=$PWD/build/run/tests/sim library=librunup_sim.so.1
  [[ $(cached runup_BACKEND) != cuda ]] || library=libcuda.so.1
  # Preloaded by name, since LD_PRELOAD cannot hold a path with a blank.
  local simulated=(env -u CUDA_VISIBLE_DEVICES -u HIP_VISIBLE_DEVICES -u ROCR_VISIBLE_DEVICES
    "LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}")
  show_main_job "on 4 SIMULATED GPUs" "${simulated[@]}" "LD_PRELOAD=$library"
  [[ $(cached runup_HAVE_MPI) == ON ]] || return 0
  show_job "The same, under a SIMULATED GPU-aware MPI" "${simulated[@]}" \
    "LD_PRELOAD=librunup_shim.so $library" build/run/tests/example/halo
}

run_main_job() {
  local backend='' reason="no GPU was found"
  start_log build/run
  prepare mpi-default-dev mpi-default-bin
  if [[ $(nvidia-smi -L 2>/dev/null) == GPU* ]]; then
    backend=cuda
    provide_cuda || true
  elif [[ -r /dev/kfd && -w /dev/kfd ]]; then
    backend=hip
    provide_hip
  fi
  if [[ -n $backend ]]; then
    if configure_and_build -DRUNUP_BACKEND=$backend "$@" &&
      RUNUP_DEVICE_MPI=off logged "trying the GPU" launch 1 build/run/bin/runup doctor; then
      show_main_job "on this machine's GPUs"
      return
    fi
    reason="the GPU is not usable with $backend (see above)"
  fi
  provide_cuda || provide_hip
  configure_and_build -DRUNUP_BACKEND=auto -DRUNUP_WITH_KOKKOS=OFF "$@"
  if [[ $(cached runup_BACKEND) == host ]]; then
    say "$reason, and the simulated one needs the CUDA or HIP runtime: running on the host"
    show_main_job "on the host"
  else
    say "$reason: running on a simulated one. runup and MPI are real; the devices are not"
    show_simulated_job
  fi
}

# provide_mpi NAME WHAT PACKAGE...: adds to `options`.
provide_mpi() {
  local folder=$PWD/build/conda/${1,,}
  if from_conda_forge "$folder" "${@:2}"; then options+=("-DRUNUP_TEST_$1_ROOT=$folder"); fi
}

run_tests() {
  local options=(-DRUNUP_TEST_CONFIGURATIONS=) choice=(--label-exclude slow)
  start_log build/test
  prepare libopenmpi-dev openmpi-bin libmpich-dev mpich libtrilinos-kokkos-dev libgtest-dev \
    libgmock-dev iproute2 locales gfortran git dpkg-dev file python3 lowdown man-db
  # Large, or daemons, or a part of every login shell: not for a user's machine, where their tests are skipped.
  if [[ ${CI:-} == true ]]; then
    install_packages slurmctld slurmd slurm-client lammps libpetsc-real-dev python3-mpi4py \
      environment-modules
  fi
  if [[ ${1:-} == --core || ${1:-} == --all ]]; then
    options=("-DRUNUP_TEST_CONFIGURATIONS=${1#--}") choice=()
    install_packages libze-dev libamdhip64-dev hipcc rocm-device-libs libgomp-plugin-nvptx1
    provide_cuda cuda-nvcc || true
    provide_mpi OPENMPI5 "CUDA-aware Open MPI 5" openmpi=5 ucx
    [[ $1 == --core ]] || provide_mpi MPICH5 "MPICH 5" mpich=5
    provide_mpi INTEL_MPI "Intel MPI" impi_rt
    if provide_python_tools; then options+=("-DRUNUP_TEST_PIP_ROOT=$PWD/build/conda/python"); fi
    shift
  else
    provide_cuda || provide_hip
  fi
  logged configuring cmake --preset test "${options[@]}" "$@"
  logged building cmake --build --preset test
  # Many jobs wait more than they work.
  local status=0 jobs=${CTEST_PARALLEL_LEVEL:-$((3 * CMAKE_BUILD_PARALLEL_LEVEL))}
  log=build/test/tests.log
  : >"$log"
  logged testing ctest --preset test --parallel "$jobs" "${choice[@]}" || status=$?
  if ((status == 0)); then
    grep -E '^[0-9]+% tests passed' "$log"
    say "$(grep -c '(Skipped)$' "$log") were skipped; $log has the list"
  else
    grep -vE '^ *(Start +[0-9]+:|[0-9]+/[0-9]+ Test .* Passed )' "$log"
  fi
  return "$status"
}

case ${1:-} in
run) run_main_job "${@:2}" ;;
test) run_tests "${@:2}" ;;
-h | --help) usage ;;
*)
  usage >&2
  exit 2
  ;;
esac
