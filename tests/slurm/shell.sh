#!/usr/bin/env bash
# shell.sh SRUN_OPTION... -- COMMAND...: types the command into `srun --pty bash`.
set -eu
options=()
while [[ $1 != -- ]]; do
  options+=("$1")
  shift
done
shift
# srun needs a terminal, which script gives it.
SHELL=$BASH script --quiet --return --command "srun ${options[*]@Q} --pty bash --norc" /dev/null \
  <<<"${*@Q}; exit"
