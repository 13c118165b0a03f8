#!/usr/bin/env bash
# output.sh COMMAND...: runs doctor with --output, and then shows the file if this rank wrote it.
set -u
file=$(mktemp)
"$@" --output "$file" | cat # the pipe stays open until a report that comes late is written
[[ ! -s $file ]] || echo "the file: $(cat "$file")"
rm "$file"
