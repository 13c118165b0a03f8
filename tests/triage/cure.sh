#!/usr/bin/env bash
# cure.sh RUNUP [OPTION...] -- LAUNCHER...: uses triage as a job script would, and then runs doctor.
set -u
runup=$1
shift
cure=$("$runup" triage "$@")
echo "status $?, cure <$cure>"
eval "$cure"
while [[ $1 != -- ]]; do shift; done
[[ -z $cure ]] || "${@:2}" "$runup" doctor
