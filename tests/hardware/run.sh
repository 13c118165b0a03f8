#!/usr/bin/env bash
# Runs the checks that need a real NVIDIA GPU, and prints a table. It installs nothing.
#
#   tests/hardware/run.sh [--plain MPICC] [--aware MPICC]
#
# With no flags it needs only a compiler, CMake and the CUDA toolkit. Each flag names the compiler
# wrapper of an MPI without or with CUDA support, and adds its verdict, staging and start-up.
set -euo pipefail
# shellcheck source=tests/hardware/build.sh
source "$(dirname "$0")/build.sh"
# shellcheck source=tests/hardware/table.sh
source "$root/tests/hardware/table.sh"
builds=$root/build/hardware

usage() {
  echo "usage: $0 [--plain MPICC] [--aware MPICC]" >&2
  exit 2
}

# build_and_check plain|aware MPICC
build_and_check() {
  if [[ -z $2 ]]; then
    row "Verdict, staging and start-up, $1 MPI" "" "not run: give --$1 MPICC"
    return
  fi
  local folder=$builds/$1 launcher
  build "$folder" "verdict_probe staging_probe startup_bench staging_bench" \
    -DRUNUP_WITH_MPI=ON "-DMPI_C_COMPILER=$2"
  launcher=$(sed -n 's/^RUNUP_TEST_LAUNCHER:[A-Z]*=//p' "$folder/CMakeCache.txt")
  check_mpi "$1" "$launcher" "$folder"/tests/{hardware/{verdict,staging}_probe,bench/{startup/startup,staging/staging}_bench}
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

build "$builds/driver" driver_probe -DRUNUP_WITH_MPI=OFF -DRUNUP_WITH_HWLOC=OFF
begin_table "$builds/driver/tests/hardware/driver_probe"
build_and_check plain "$plain"
build_and_check aware "$aware"
end_table
