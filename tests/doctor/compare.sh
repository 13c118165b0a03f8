#!/usr/bin/env bash
# compare.sh RUNUP FILTER [VARIABLE=VALUE...]: saves a report through a shell command, and compares
# with it after a change of these variables. It also shows whether the new JSON lists any change.
set -u
folder=$(mktemp -d)
"$1" doctor --json 2>/dev/null | sh -c "$2" >"$folder/old"
env "${@:3}" "$1" doctor --compare "$folder/old" --output "$folder/new"
status=$?
grep '^  "changes"' "$folder/new"
rm -r "$folder"
exit $status
