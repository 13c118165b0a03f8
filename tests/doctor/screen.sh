#!/usr/bin/env bash
# screen.sh LINES COLUMNS PROGRAM...: what a launcher starts. It fails if the program's output does
# not fit a screen of that size.
set -u
output=$("${@:3}" 2>&1)
status=$?
[[ -n $output ]] || exit $status
LD_PRELOAD='' awk -v lines="$1" -v columns="$2" -v status=$status '
  { print; if (length > width) width = length }
  END {
    print "status " status ", " NR " lines of up to " width " columns"
    if (NR <= lines && width <= columns) exit status
    print "That does not fit " lines " lines of " columns " columns."
    exit 1
  }' <<<"$output"
