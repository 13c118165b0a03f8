#!/usr/bin/env bash
# apart.sh uts|net|user PROGRAM...: what a launcher starts; gives each rank such a namespace of its own.
set -eu
[[ ${JOB_IS_ISOLATED:-} == yes ]] || exit 77
# shellcheck disable=SC2016 # the inner shell expands it
case $1 in
uts) exec unshare --uts sh -c 'hostname "container$$" && exec "$@"' sh "${@:2}" ;;
net) exec unshare --net "${@:2}" ;;
user) exec unshare --map-root-user "${@:2}" ;;
esac
