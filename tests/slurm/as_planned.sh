#!/usr/bin/env bash
# Starts ranks on two nodes with the options that `runup plan --srun` prints, and nothing of runup.
# Each rank prints its CPUs and GPUs. With BIND set, srun is given that as its --cpu-bind instead.
#
# usage: as_planned.sh RUNUP PLAN-ARGUMENT...
set -euo pipefail
runup=$1
shift

line=$("$runup" plan "$@" --srun)
echo "$line"
read -ra options <<<"$line ${BIND:+--cpu-bind=$BIND}"
# shellcheck disable=SC2016 # each rank expands it
show='echo "rank $SLURM_PROCID $(grep Cpus_allowed_list /proc/self/status | cut -f2) $CUDA_VISIBLE_DEVICES"'
# The nodes have two CPUs, so more ranks than that need --overcommit.
salloc --quiet -N2 --exclusive --gpus-per-node=4 srun -N2 ${OVERCOMMIT:+--overcommit} "${options[@]}" sh -c "$show" |
  sort | cut -d' ' -f3,4 | paste -sd'|'
