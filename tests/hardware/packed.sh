#!/usr/bin/env bash
# What the archive runs once it is unpacked: the table, or one command under one of its MPIs.
set -euo pipefail
here=$(readlink -f "$(dirname "$0")")
# shellcheck source=tests/hardware/table.sh
source "$here/table.sh"
machine_path=$PATH machine_libraries=${LD_LIBRARY_PATH:-}
export HOME=${HOME:-$here} # Open MPI does not start without one

# The files are on this node alone, so the launchers must not follow a batch job to other nodes.
unset "${!SLURM_@}" "${!PBS_@}" "${!LSB_@}"
export PRTE_MCA_rmaps_default_mapping_policy=${PRTE_MCA_rmaps_default_mapping_policy:-:oversubscribe}

# use driver|plain|aware. The machine's own library path stays, because it may lead to the driver.
use() {
  prefix=$here/$1
  export PATH=$prefix/bin:$machine_path
  export LD_LIBRARY_PATH=$prefix/lib${machine_libraries:+:$machine_libraries}
  # These libraries would otherwise look for their parts where they were first installed.
  export OPAL_PREFIX=$prefix PRTE_PREFIX=$prefix PMIX_PREFIX=$prefix
  export UCX_MODULE_DIR=$prefix/lib/ucx HWLOC_PLUGINS_PATH=$prefix/lib/hwloc
}

case ${1:-table}:${2:+command} in
table:)
  use driver
  begin_table driver_probe
  for mpi in plain aware; do
    use "$mpi"
    check_mpi "$mpi" mpiexec verdict_probe staging_probe startup_bench staging_bench
  done
  end_table
  ;;
plain:command | aware:command)
  use "$1"
  exec "${@:2}"
  ;;
*)
  echo "usage: sh runup-hardware.run [plain|aware COMMAND...]" >&2
  exit 2
  ;;
esac
