#!/usr/bin/env bash
# record.sh write|compare FILE COMMAND...: runs one rank of a program. The line of its output that
# starts with "result" is written to FILE, or must equal what FILE holds.
set -euo pipefail
mode=$1 file=$2
shift 2
output=$("$@")
echo "$output"
result=$(grep '^result ' <<<"$output") || exit 0 # only one rank prints it
if [[ $mode == write ]]; then
  echo "$result" >"$file"
else
  diff "$file" - <<<"$result"
  echo "unchanged"
fi
