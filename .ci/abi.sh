#!/usr/bin/env bash
# abi.sh check|record: compares what librunup exports with .ci/runup.abi, or records it anew.
# Every difference fails the check, additions too, so that the record never falls behind.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
baseline=.ci/runup.abi
build=build/abi

if [[ ${1:-} != check && ${1:-} != record ]]; then
  echo "usage: .ci/abi.sh check|record" >&2
  exit 2
fi

# MPICH's handles are integers, so no type of MPI's own enters the record.
cmake -S . -B $build --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DRUNUP_BACKEND=host \
  -DRUNUP_WITH_MPI=ON -DMPI_C_COMPILER=mpicc.mpich -DRUNUP_WITH_KOKKOS=OFF \
  -DRUNUP_WITH_FORTRAN=OFF -DRUNUP_BUILD_TESTS=OFF -DRUNUP_BUILD_TOOLS=OFF >/dev/null
cmake --build $build --target runup --parallel "$(nproc)" >/dev/null
# These functions are only for the tools that are installed with the library.
printf '[suppress_function]\nname_regexp = ^runup_tool_\ndrop = yes\nsymbol_name_regexp = ^runup_tool_\n' >$build/private.ini
abidw --suppressions $build/private.ini --headers-dir include/runup --drop-private-types --exported-interfaces-only \
  --drop-undefined-syms --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed \
  --no-show-locs --no-parameter-names --short-locs --type-id-style hash \
  --out-file $build/runup.abi $build/src/librunup.so

if [[ -e $baseline ]] && abidiff --harmless $baseline $build/runup.abi; then
  echo "The binary interface is as recorded."
elif [[ $1 == record ]]; then
  cp $build/runup.abi $baseline
  echo "Recorded in $baseline."
else
  echo "The binary interface has changed. New functions, and new fields or enumerators at the end of"
  echo "their type, are allowed: record them with '.ci/abi.sh record'. Anything else breaks callers."
  exit 1
fi
