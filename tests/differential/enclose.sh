#!/usr/bin/env bash
# enclose.sh PROGRAM...: what a launcher starts. Delays, pins and encloses the rank as its variables
# say, and becomes the program.
set -eu
export WORK_LAUNCHED=${EPOCHREALTIME/[.,]/}
command=("$@")
[[ -z ${RANK_WITHOUT_COMMAND:-} ]] || command=("${@: -1}")

if [[ -n ${RANK_CPUS:-} ]]; then
  LD_PRELOAD='' taskset -c 0 true && LD_PRELOAD='' taskset -c 1 true || exit 77
  command=(taskset -c "$RANK_CPUS" "${command[@]}")
fi
if [[ -n ${RANK_HOST_NAME:-} ]]; then
  command=(unshare --uts sh -c "hostname $RANK_HOST_NAME && exec \"\$@\"" sh "${command[@]}")
fi
if [[ -n ${RANK_OWN_NETWORK:-} ]]; then
  command=(unshare --net sh -c "ip link set lo up && exec \"\$@\"" sh "${command[@]}")
fi
[[ -z ${RANK_DELAY:-} ]] || sleep "$RANK_DELAY"
exec "${command[@]}"
