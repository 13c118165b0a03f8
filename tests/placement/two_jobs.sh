#!/usr/bin/env bash
# two_jobs.sh LAUNCHER... PROGRAM: runs two jobs of two ranks at once. Rank 1 of one and rank 0 of the
# other come late, so the two early ranks would pair up if they could not tell their jobs apart.
set -eu
pinned=$(dirname "$0")/../support/pinned.sh
launcher=("${@:1:$#-1}")
program=${*: -1}

# shellcheck disable=SC2016 # each rank expands it
delayed='[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" != "$0" ] || sleep 1; exec "$@"'
job() {
  TMPDIR=$(mktemp -d) "${launcher[@]}" sh -c "$delayed" "$1" "$pinned" "$2" "$program"
}

job 1 0:1 &
job 0 1:0
wait $!
