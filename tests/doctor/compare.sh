#!/usr/bin/env bash
# compare.sh RUNUP FILTER [VARIABLE=VALUE...]: saves a report through a shell command, and compares
# with it after a change of these variables.
set -u
file=$(mktemp)
"$1" doctor --json 2>/dev/null | sh -c "$2" >"$file"
env "${@:3}" "$1" doctor --compare "$file"
echo "status $?"
rm "$file"
