#!/usr/bin/env bash
# odd_node.sh LIBRARY COMMAND...: gives node2 less memory, and another version of libfabric, for which
# LIBRARY stands in. The other nodes' memory differs by a little.
set -eu
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
node=$(hostname)
version=1.20 kibibytes=$((67108864 - ${node#node} * 1024))
[[ $node != node2 ]] || version=1.18 kibibytes=58720256
cp "$1" "$folder/libfabric.so.$version"
echo "MemTotal: $kibibytes kB" >"$folder/meminfo"
# shellcheck disable=SC2016 # the inner shell expands it
unshare --mount sh -c 'mount --bind "$0" /proc/meminfo && exec "$@"' "$folder/meminfo" \
  env "LD_PRELOAD=$LD_PRELOAD $folder/libfabric.so.$version" "${@:2}"
