#!/usr/bin/env bash
# late.sh RANK SECONDS PROGRAM...: what a launcher starts; holds one rank back.
set -eu
[[ ${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}} != "$1" ]] || sleep "$2"
exec "${@:3}"
