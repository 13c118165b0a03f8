#!/usr/bin/env bash
# traffic.sh BUILD RANKS...: starts jobs of these sizes, two ranks to a made-up node, and fails unless
# all ask the same of MPI.
set -eu
job=$(find "$1/tests/scale/jobs" -name scale.traffic.job)
first=""
for ranks in "${@:2}"; do
  nodes=$(seq -s, -f 'node%g:2' $((ranks / 2)))
  output=$("$(dirname "$0")/../support/vary.sh" "$job" "JOB_NODES=$nodes" JOB_TIMEOUT=240) ||
    { status=$? && echo "$output" && exit $status; }
  traffic=$(grep '^traffic: ' <<<"$output")
  echo "$ranks ranks, $traffic"
  [[ $traffic == "${first:=$traffic}" ]] || { echo "That differs from the first job." && exit 1; }
done
