# shellcheck shell=bash
# Runs the probes and prints the table. Sourced by run.sh, and by packed.sh inside the archive.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
status=0

row() {
  printf '| %-44s | %-6s | %s |\n' "$@"
  [[ $2 != FAILED ]] || status=1
}

# A probe that crashes or hangs prints no row of its own.
probe() {
  timeout 300 "${@:2}" || row "$1" FAILED "ended with status $?"
}

# begin_table DRIVER_PROBE
begin_table() {
  row Check Result Seen
  echo '|---|---|---|'
  probe "The checks of the driver" "$1"
}

# check_mpi plain|aware LAUNCHER VERDICT_PROBE STAGING_PROBE STARTUP_BENCH STAGING_BENCH
check_mpi() {
  local verdict=broken ratio
  if [[ $1 == aware ]]; then
    verdict=works
    local -x OMPI_MCA_opal_cuda_support=1 # conda-forge's build has it off
  fi
  probe "The job under the $1 MPI" "$2" -n 2 "$3" "$verdict"
  probe "Staging under the $1 MPI" "$2" -n 2 env RUNUP_REPORT=off "$4"
  if ratio=$(timeout 300 "$5" 11 "$2" -n 2); then
    row "Start-up, runup against by hand" "" "${ratio##*$'\n'}"
  else
    row "Start-up, runup against by hand" FAILED "a job failed"
  fi
  [[ $1 == plain ]] || probe "The benchmark of staging" "$6" --rows "$2" -n 2
}

end_table() {
  exit "$status"
}
