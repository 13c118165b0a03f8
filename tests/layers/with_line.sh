#!/usr/bin/env bash
# with_line.sh FILE LINE: checks the layers of a copy of the product in which FILE ends with LINE.
set -eu
root=$(dirname "$(readlink -f "$0")")/../..
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r "$root"/{src,backends,docs} "$copy"
mkdir -p "$copy/$(dirname "$1")"
echo "$2" >>"$copy/$1"
"$root/.ci/layers.sh" "$copy"
