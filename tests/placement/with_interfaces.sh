#!/bin/sh
# with_interfaces.sh PROGRAM...: adds two interfaces that lead only to each other to the job's own
# network namespace. `routed` has an ordinary address, and `linklocal` one that holds for one link.
set -eu
[ -n "${JOB_IS_ISOLATED:-}" ] && ip link add routed type veth peer name linklocal || exit 77
ip address add 198.51.100.1/24 dev routed
ip address add 169.254.0.2/16 dev linklocal
ip link set routed up
ip link set linklocal up
until [ "$(ip -brief link | grep -cE '^(routed|linklocal)@[a-z]+ +UP ')" = 2 ]; do sleep 0.1; done
exec "$@"
