#!/usr/bin/env bash
# cure.sh RUNUP [OPTION...] -- LAUNCHER...: uses triage as a job script would. It lists the jobs that
# triage has started, as "job 2 <NAME=value>", and then shows doctor's JSON under the cure.
set -u
runup=$1
shift
options=()
while [[ $1 != -- ]]; do options+=("$1") && shift; done
shift
folder=$(mktemp -d)
env >"$folder/variables"
cure=$("$runup" triage "${options[@]}" -- "$(dirname "$0")/note_job.sh" "$folder" "$@")
status=$?
awk '{ print "job " NR " <" $0 ">" }' "$folder/jobs"
rm -r "$folder"
echo "status $status, cure <$cure>"
eval "$cure"
[[ -z $cure ]] || "$@" "$runup" doctor --json
