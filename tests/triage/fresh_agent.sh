#!/usr/bin/env bash
# Like ssh, it does not pass the caller's variables on to the node.
exec env --ignore-environment "PATH=$PATH" "HOME=$TMPDIR" "TMPDIR=$TMPDIR" "$(dirname "$0")/../support/agent.sh" "$@"
