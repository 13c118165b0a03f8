#!/usr/bin/env bash
# Stands in for ssh: runs the command on this machine, under the node's host name.
while [[ $1 == -* ]]; do shift; done
host=$1
shift
exec unshare --uts bash -c "hostname $host && $*"
