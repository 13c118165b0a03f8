#!/usr/bin/env bash
# vary.sh JOB_FILE LINE...: runs a job of runup_add_job, with these lines added to its file.
set -eu
job=$(mktemp)
trap 'rm -f "$job"' EXIT
{ cat "$1" && printf '%s\n' "${@:2}"; } >"$job"
"$(dirname "$0")/job.sh" "$job"
