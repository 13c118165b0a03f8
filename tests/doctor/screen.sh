#!/usr/bin/env bash
# screen.sh PROGRAM...: what a launcher starts. Rank 0 also says how large the program's output was.
set -u
output=$("$@" 2>&1)
status=$?
[[ -z $output ]] ||
  LD_PRELOAD='' awk '{ print; if (length > width) width = length }
    END { print NR " lines of up to " width " columns" }' <<<"$output"
exit $status
