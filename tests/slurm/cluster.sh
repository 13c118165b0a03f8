#!/usr/bin/env bash
# Runs a command on the head node of a real two-node Slurm that exists only inside new namespaces:
# it has no network but its own loopback, and every daemon ends with the command.
#
# usage: cluster.sh COMMAND [ARGUMENT...]
#
# node1 and node2 have 4 GPUs each and hang off two leaf switches under one spine. They claim 8 cores
# and bind nothing. With CLUSTER_BINDS=1 they have CPUs 0 and 1, as two sockets, and really bind.
# Exits with 77 where it cannot run: Slurm's daemons need real root.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

namespaces=(--net --mount --uts --ipc --pid --fork --kill-child --mount-proc)
binds=${CLUSTER_BINDS:-0}

skip() {
  echo "cluster.sh: cannot run here: $1" >&2
  exit 77
}

isolate() {
  ip link set lo up
  ip addr add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, Slurm's getaddrinfo fails
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /dev/shm
  mount -t tmpfs tmpfs /run
  mkdir "$root"
  printf '%s\n' '127.0.0.1 localhost head' '127.0.0.11 node1' '127.0.0.12 node2' >"$root/hosts"
  printf '%s: files\n' passwd group hosts >"$root/nsswitch.conf"
  mount --bind "$root/hosts" /etc/hosts
  mount --bind "$root/nsswitch.conf" /etc/nsswitch.conf
  hostname head
}

configure() {
  local tasks=task/none cores=4 first=0-3 second=4-7
  if [[ $binds == 1 ]]; then
    tasks=task/affinity cores=1 first=0 second=1
  fi
  local shape="Sockets=2 CoresPerSocket=$cores ThreadsPerCore=1 RealMemory=1000 Gres=gpu:4"
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=head(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=$tasks
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
GresTypes=gpu
TopologyPlugin=topology/tree
PropagateResourceLimits=NONE
MailProg=/bin/true
ReturnToService=2
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1
StateSaveLocation=$root/state
SlurmctldPidFile=$root/slurmctld.pid
SlurmctldLogFile=$root/slurmctld.log
SlurmdSpoolDir=$root/%n/spool
SlurmdPidFile=$root/%n/slurmd.pid
SlurmdLogFile=$root/%n.log
TmpFS=$root/%n
NodeName=node1 NodeAddr=127.0.0.11 Port=17001 $shape
NodeName=node2 NodeAddr=127.0.0.12 Port=17002 $shape
PartitionName=all Nodes=ALL Default=YES State=UP
END
  cat >"$root/gres.conf" <<END
AutoDetect=off
Name=gpu File=$root/gpu[0-1] Cores=$first Flags=nvidia_gpu_env
Name=gpu File=$root/gpu[2-3] Cores=$second Flags=nvidia_gpu_env
END
  cat >"$root/topology.conf" <<END
SwitchName=leaf1 Nodes=node1
SwitchName=leaf2 Nodes=node2
SwitchName=spine Switches=leaf[1-2]
END
  echo CgroupPlugin=cgroup/v1 >"$root/cgroup.conf"
  mkdir -p "$root"/{state,node1/spool,node2/spool}
  # Slurm sets a GPU mask only for device files; these are copies of /dev/null.
  for gpu in 0 1 2 3; do
    mknod "$root/gpu$gpu" c 1 3
  done
}

start_daemons() {
  slurmctld -D -c >/dev/null 2>&1 &
  for node in node1 node2; do
    unshare --uts sh -c "hostname $node && exec slurmd -D -N $node" >/dev/null 2>&1 &
  done
  local deadline=$((SECONDS + 60))
  until [[ $(sinfo --noheader --states=idle --format=%D:%t 2>/dev/null) == 2:idle ]]; do
    if ((SECONDS > deadline)); then
      tail -n 20 "$root"/*.log >&2
      echo "cluster.sh: the nodes did not come up" >&2
      exit 1
    fi
    sleep 0.2
  done
}

# Only the first process of a new PID namespace is number 1.
if [[ $$ != 1 || ${1:-} != --inside ]]; then
  for tool in slurmctld slurmd srun sbatch ip unshare; do
    command -v "$tool" >/dev/null || skip "$tool is not installed"
  done
  [[ $EUID == 0 && $(</proc/self/setgroups) == allow ]] || skip "Slurm's daemons need real root"
  unshare "${namespaces[@]}" true || skip "namespaces are not allowed"
  [[ $binds != 1 ]] || { taskset -c 0 true && taskset -c 1 true; } || skip "it needs CPUs 0 and 1"
  exec unshare "${namespaces[@]}" "$BASH" "$0" --inside "$@"
fi

shift
root=/run/cluster
unset "${!SLURM@}" # of an enclosing job
export SLURM_CONF=$root/slurm.conf
isolate
configure
start_daemons
"$@"
