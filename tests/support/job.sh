#!/usr/bin/env bash
# job.sh JOB_FILE [no-namespaces]: launches one job that runup_add_job described, and judges it.
set -eu
shopt -s extglob
here=$(readlink -f "$0")
here=${here%/*}
job_file=$1
PATH=$PATH:/usr/sbin:/sbin
# shellcheck source=/dev/null
source "$job_file"
nodes=()
IFS=, read -ra nodes <<<"$JOB_NODES"

# In its own namespaces a job reaches nothing but its own loopback, and leaves no process behind.
isolate() {
  local namespaces=(unshare --net --mount --uts --ipc --pid --fork --kill-child --mount-proc)
  ((EUID == 0)) || namespaces+=(--map-root-user)
  if "${namespaces[@]}" ip link set lo up 2>/dev/null; then
    exec "${namespaces[@]}" "$0" "$job_file" isolated
  fi
}

set_up_namespaces() {
  export JOB_IS_ISOLATED=yes
  ip link set lo up
  mount -t tmpfs tmpfs /dev/shm
  # In a virtual machine, reading the PCI devices takes half of a short job's time.
  [[ ! -d /sys/bus/pci/devices ]] || mount -t tmpfs tmpfs /sys/bus/pci/devices
  echo "127.0.0.1 localhost $HOSTNAME" >"$TMPDIR/hosts"
  for index in "${!nodes[@]}"; do
    echo "127.0.0.$((index + 11)) ${nodes[index]%:*}" >>"$TMPDIR/hosts"
  done
  mount --bind "$TMPDIR/hosts" /etc/hosts
}

unset_matching() {
  local IFS=$'|\n'
  for variable in $(compgen -e -X "!@($*)"); do unset "$variable"; done
}

# Appends to `launch` for Open MPI. Ranks override these defaults, since they are only variables.
use_open_mpi() {
  local shared_memory=sm
  [[ $MPI != openmpi4 ]] || shared_memory=vader
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 \
    OMPI_MCA_btl=self,$shared_memory,tcp OMPI_MCA_btl_tcp_if_include=lo \
    OMPI_MCA_mpi_yield_when_idle=1
  if [[ $MPI == openmpi4 ]]; then
    export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm_rsh_agent=$here/agent.sh
  else
    # This launcher refuses loopback where there is another interface. On one node it uses neither.
    export PRTE_MCA_plm_ssh_agent=$here/agent.sh
  fi
  launch+=(--bind-to none)
  if [[ -z $JOB_NODES ]]; then
    launch+=(--oversubscribe)
    return
  fi
  launch+=(-H "$JOB_NODES" ${JOB_CYCLIC:+--map-by node})
  if [[ $MPI == openmpi5 ]]; then
    [[ $("$LAUNCHER" --version) == *"MPI) 5."* ]] ||
      exec "$here/skip.sh" "Open MPI 6 finds no TCP route between nodes that share their addresses"
    # Its daemons refuse loopback. This interface leads nowhere, and exists only in our namespace.
    ip link add daemons type veth peer name nowhere ||
      exec "$here/skip.sh" "made-up nodes under Open MPI 5 need the kernel's veth module"
    ip address add 192.0.2.1/24 dev daemons
    ip link set daemons up
    ip link set nowhere up
    export PRTE_MCA_prte_if_include=daemons
  fi
}

use_hydra() {
  # conda-forge's MPICH is to be a plain one, though its UCX and libfabric know CUDA.
  export UCX_MODULES=^cuda,mlx5 FI_HMEM=system
  launch+=(-localhost 127.0.0.1)
  if [[ -z $JOB_NODES ]]; then
    launch+=(-launcher fork -hosts localhost)
    return
  fi
  local hosts=$JOB_NODES
  if [[ -n $JOB_CYCLIC ]]; then
    for node in "${nodes[@]}"; do
      ((${node#*:} * ${#nodes[@]} == ranks)) || fail "under Hydra, CYCLIC needs nodes with equal counts"
    done
    hosts=$(IFS=, && echo "${nodes[*]/:*/:1}")
  fi
  launch+=(-launcher ssh -launcher-exec "$here/agent.sh" -hosts "$hosts")
}

fail() {
  echo "FAILED: $1"
  exit 1
}

matches() {
  local answer=0
  # shellcheck disable=SC2319 # the condition's own status is 2 for a bad pattern
  [[ $output =~ $1 ]] || answer=$?
  ((answer < 2)) || fail "not a valid pattern: $1"
  return "$answer"
}

judge() {
  if ((SECONDS >= JOB_TIMEOUT && (status == 124 || status == 137))); then
    fail "the job did not end within $JOB_TIMEOUT s"
  elif ((status == 77)); then
    "$here/skip.sh" "the program could not run here" || exit
  elif [[ -n $JOB_FAILS ]]; then
    ((status != 0)) || fail "the job should have failed"
    ((status == ${JOB_STATUS:-$status})) || fail "the job ended with status $status, not $JOB_STATUS"
  else
    ((status == 0)) || fail "the job ended with status $status"
  fi
  for pattern in "${JOB_EXPECT[@]}"; do
    matches "$pattern" || fail "the output lacks: $pattern"
  done
  # A job that is meant to fail must not hide a sanitizer's finding that way.
  for pattern in "${JOB_REJECT[@]}" ': runtime error: ' 'ERROR: LeakSanitizer' \
    'ERROR: AddressSanitizer: [a-z]'; do
    ! matches "$pattern" || fail "the output has: ${BASH_REMATCH[0]}"
  done
}

# A site's own launcher (MPI is `other`) needs the real network and the allocation's variables.
if [[ ${2:-} != isolated ]]; then
  [[ $MPI == none || $MPI == other || ${2:-} == no-namespaces ]] || isolate
  [[ -z $JOB_NODES ]] ||
    exec "$here/skip.sh" "made-up nodes need user namespaces, iproute2, and Open MPI or Hydra"
fi

TMPDIR=$(mktemp -d /tmp/runup.XXXXXX)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
[[ ${2:-} != isolated ]] || set_up_namespaces

unset_matching 'RUNUP_*' 'KOKKOS_*' '*_VISIBLE_DEVICES' GPU_DEVICE_ORDINAL CUDA_DEVICE_ORDER \
  'HWLOC_*' 'OMP_*' 'ZE_*' ONEAPI_DEVICE_SELECTOR
export KOKKOS_DISABLE_WARNINGS=1 # an OpenMP Kokkos gives advice to every job
if [[ $MPI != other ]]; then
  unset_matching 'SLURM*' 'PMI*' 'OMPI_*' 'PRTE_*' 'MPI_LOCAL*' 'MPICH_*' 'MV2_*' 'HYDRA_*' \
    'UCX_*' 'PALS_*' 'I_MPI_*' 'FLUX_*' 'JSM_*' 'PBS_*' 'LSB_*' 'LOCAL_RANK'
  export UCX_NET_DEVICES=lo
fi
if [[ $MPI != none ]]; then
  export ASAN_OPTIONS=detect_leaks=0${ASAN_OPTIONS:+:$ASAN_OPTIONS} # every MPI leaks
fi
# This plug-in only adds the names of PCI devices. Looking them up can take thousands of reallocs,
# which cost each rank seconds under AddressSanitizer.
[[ -z $SANITIZER_RUNTIME ]] || export HWLOC_PLUGINS_BLACKLIST=hwloc_pci

ranks=${JOB_RANKS:-1}
if [[ -n $JOB_NODES ]]; then
  ranks=0
  for node in "${nodes[@]}"; do ((ranks += ${node#*:})); done
fi

launch=("$LAUNCHER" -n "$ranks")
case $MPI in
openmpi*) use_open_mpi ;;
mpich) use_hydra ;;
intel) launch+=(-genv I_MPI_PIN off -bootstrap fork -localhost 127.0.0.1 -hosts localhost) ;;
esac
[[ -z $JOB_NO_LAUNCHER ]] || launch=()

SECONDS=0
status=0
timeout --kill-after=5 "$JOB_TIMEOUT" "${launch[@]}" "$here/rank.sh" "$job_file" \
  </dev/null >"$TMPDIR/output" 2>&1 || status=$?
[[ -z $JOB_STDOUT_TO_FILE ]] || flock --timeout 10 "$TMPDIR/stdout" cat "$TMPDIR/stdout" >>"$TMPDIR/output"
# Open MPI warns of a harmless race with an agent as quick as ours.
output=$(sed 's/\x0//g; /plm:[rs]sh: Warning: setpgid/d' "$TMPDIR/output")$'\n'
printf %s "$output"
judge
