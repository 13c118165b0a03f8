#!/usr/bin/env bash
# pinned.sh 0:1:0-1 PROGRAM...: what a launcher starts; pins each rank to its entry of the list.
set -eu
taskset -c 0 true && taskset -c 1 true || exit 77
IFS=: read -ra lists <<<"$1"
shift
exec taskset -c "${lists[${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}]}" "$@"
