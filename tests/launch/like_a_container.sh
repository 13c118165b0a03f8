#!/usr/bin/env bash
# like_a_container.sh JOB_FILE: runs a job as it runs where namespaces are not allowed, on a machine
# with a network interface. The interface is made up, and leads nowhere.
set -eu
support=$(dirname "$(readlink -f "$0")")/../support
PATH=$PATH:/usr/sbin:/sbin
[[ ${JOB_IS_ISOLATED:-} == yes ]] || exec "$support/skip.sh" "this needs a network namespace"
ip link add eth0 type veth peer name nowhere ||
  exec "$support/skip.sh" "this needs the kernel's veth module"
ip address add 192.0.2.1/24 dev eth0
ip link set eth0 up
ip link set nowhere up
exec "$support/job.sh" "$1" no-namespaces
