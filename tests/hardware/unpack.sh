#!/bin/sh
# The start of the archive. It unpacks the rest into a temporary folder, and runs packed.sh there.
set -eu
folder=$(mktemp -d "${TMPDIR:-/tmp}/runup.XXXXXX")
trap 'rm -rf "$folder"' EXIT
trap 'exit 130' HUP INT TERM
lines=$(sed -n '/^exit # /{=;q;}' "$0")
tail -n "+$((lines + 1))" "$0" | tar -C "$folder" -xzm --no-same-owner --no-overwrite-dir
# A search path cannot hold a colon, and some file systems forbid programs.
if [ "${folder#*:}" != "$folder" ] || [ ! -x "$folder/packed.sh" ]; then
  echo "runup: programs cannot run from $folder: set TMPDIR to another folder" >&2
  exit 2
fi
"$folder/packed.sh" "$@"
exit # a compressed tar file follows this line
