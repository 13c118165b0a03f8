#!/usr/bin/env bash
# rank.sh JOB_FILE: what the launcher starts. Sets up one rank's environment and becomes the program.
set -eu
# shellcheck source=/dev/null
source "$1"

world_rank=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${PMIX_RANK:-${PALS_RANKID:-${SLURM_PROCID:-0}}}}}

for pattern in "${JOB_UNSET[@]}"; do
  for variable in $(compgen -e -X "!$pattern"); do unset "$variable"; done
done

# Through env(1), since bash would act on names such as HOSTNAME or RANDOM, and refuse others.
settings=("${JOB_ENV[@]}")
for entry in "${JOB_RANK_ENV[@]}"; do
  if [[ ${entry%%:*} == "$world_rank" || ${entry%%:*} == '*' ]]; then settings+=("${entry#*:}"); fi
done
settings=("${settings[@]//%r/$world_rank}")

if [[ -n $SIM_FOLDER ]]; then
  export LD_LIBRARY_PATH=$SIM_FOLDER${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
if ((${#JOB_PRELOAD[@]})); then
  settings+=("LD_PRELOAD=${SANITIZER_RUNTIME:+$SANITIZER_RUNTIME }${JOB_PRELOAD[*]}")
fi
if [[ -n $JOB_STDOUT_TO_FILE ]]; then
  exec >>"$TMPDIR/stdout"
  flock --shared 1 # job.sh waits for this lock, which lasts until the rank's children have ended too
fi
exec env "${settings[@]}" "${JOB_COMMAND[@]}"
