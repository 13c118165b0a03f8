#!/usr/bin/env bash
# show_svg.sh COMMAND...: adds --svg FILE, and prints that file if this process wrote it.
set -eu
picture=$(mktemp)
"$@" --svg "$picture"
cat "$picture"
