#!/usr/bin/env bash
# Runs the checks that need a real NVIDIA GPU, and prints a table. It installs nothing.
#
#   tests/hardware/run.sh [--plain MPICC] [--aware MPICC]
#
# With no flags it needs only a compiler, CMake and the CUDA toolkit. Each flag names the compiler
# wrapper of an MPI without or with CUDA support, and adds its verdict and its start-up ratio.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
status=0

usage() {
  echo "usage: $0 [--plain MPICC] [--aware MPICC]" >&2
  exit 2
}

# build NAME "TARGET..." CMAKE_ARGUMENT...
build() {
  folder=$root/build/hardware/$1
  read -ra targets <<<"$2"
  mkdir -p "$folder"
  if ! { cmake -S "$root" -B "$folder" -DRUNUP_BACKEND=cuda -DRUNUP_WITH_KOKKOS=OFF \
    -DRUNUP_WITH_FORTRAN=OFF -DRUNUP_BUILD_TOOLS=OFF -DRUNUP_BUILD_TESTS=ON "${@:3}" &&
    cmake --build "$folder" --parallel "$(nproc)" --target "${targets[@]}"; } >"$folder/log" 2>&1; then
    cat "$folder/log" >&2
    exit 1
  fi
}

row() {
  printf '| %-44s | %-6s | %s |\n' "$@"
}

# A probe that crashes or hangs prints no row of its own.
probe() {
  timeout 300 "${@:2}" && return
  row "$1" FAILED "ended with status $?"
  status=1
}

# check_mpi NAME MPICC VERDICT
check_mpi() {
  if [[ -z $2 ]]; then
    row "Verdict and start-up ratio, $1 MPI" "" "not run: give --$1 MPICC"
    return
  fi
  build "$1" "verdict_probe startup_bench" -DRUNUP_WITH_MPI=ON "-DMPI_C_COMPILER=$2"
  local launcher ratio
  launcher=$(sed -n 's/^RUNUP_TEST_LAUNCHER:[A-Z]*=//p' "$folder/CMakeCache.txt")
  probe "The job under the $1 MPI" "$launcher" -n 2 "$folder/tests/hardware/verdict_probe" "$3"
  if ratio=$(timeout 300 "$folder/tests/bench/startup/startup_bench" 11 "$launcher" -n 2); then
    row "Start-up, runup against by hand" "" "${ratio##*$'\n'}"
  else
    row "Start-up, runup against by hand" FAILED "a job failed"
    status=1
  fi
}

plain='' aware=''
while (($# > 0)); do
  case $1 in
  --plain) plain=$(command -v "${2:-}") || usage ;;
  --aware) aware=$(command -v "${2:-}") || usage ;;
  *) usage ;;
  esac
  shift 2
done

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
build driver driver_probe -DRUNUP_WITH_MPI=OFF -DRUNUP_WITH_HWLOC=OFF
row Check Result Seen
echo '|---|---|---|'
probe "The checks of the driver" "$folder/tests/hardware/driver_probe"
check_mpi plain "$plain" broken
OMPI_MCA_opal_cuda_support=1 check_mpi aware "$aware" works # conda-forge's build has it off
exit "$status"
