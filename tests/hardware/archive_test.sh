#!/usr/bin/env bash
# archive_test.sh DRIVER: packs a small archive with the functions of pack.sh, and runs it.
set -euo pipefail
here=$(readlink -f "$(dirname "$0")")
# shellcheck source=tests/hardware/archive.sh
source "$here/archive.sh"
command -v dpkg-query >/dev/null || exit 77
own_files=$(mktemp -d)
trap 'rm -rf "$own_files"' EXIT
cd "$own_files"
mkdir "temporary files"
export TMPDIR="$PWD/temporary files"

# expect STATUS PATTERN COMMAND...
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output =~ $2 ]] || fail "${*:3}: expected $1 and \"$2\", got $status: $output"
}

# Bash is the sample program. With the driver preloaded, ldd lists it among Bash's needs.
LD_LIBRARY_PATH=${1%/*} LD_PRELOAD=libcuda.so.1 add contents/plain bin /bin/bash
expect 0 '^$' find contents -name 'libc.so*' -o -name 'libcuda*'
expect 0 'libtinfo6/copyright' find contents/plain/licences
cp /bin/bash unowned
own_files=/elsewhere expect 1 'no package tells its licence' add other bin "$PWD/unowned"

# Stand-ins for the jobs, which fail when their name is in FAILING.
for program in driver/bin/driver_probe {plain,aware}/bin/{mpiexec,startup_bench,staging_bench}; do
  install -D /dev/stdin "contents/$program" <<<"#!/bin/sh
echo $program \$*; [ \"\$FAILING\" != $program ]"
done
cp "$here"/{packed.sh,table.sh} contents
seal contents archive 1
expect 0 'driver_probe.*plain/bin/mpiexec[^|]* broken.*aware/bin/mpiexec[^|]* works' sh archive
for program in driver/bin/driver_probe plain/bin/mpiexec aware/bin/{startup,staging}_bench; do
  FAILING=$program expect 1 FAILED sh archive
done
expect 0 '/plain/lib/libtinfo' sh archive plain ldd /bin/bash
expect 2 usage sh archive plain
expect 0 '^$' ls -A "$TMPDIR"

head -c 1M /dev/urandom >contents/ballast
expect 1 'not be under 1 MiB' seal contents archive 1
expect 0 '^$' find . -name 'archive*'
