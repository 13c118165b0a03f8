#!/usr/bin/env bash
# batch.sh SBATCH_OPTION... -- COMMAND...: runs the command as a batch job, and prints its output.
set -eu
options=()
while [[ $1 != -- ]]; do
  options+=("$1")
  shift
done
shift
folder=$(mktemp -d)
mkfifo "$folder/output"
# sbatch --wait polls only every few seconds; the pipe ends when the job does.
printf '#!/usr/bin/env bash\n{ %s; echo $? >%q; } >%q 2>&1\n' "${*@Q}" "$folder/status" \
  "$folder/output" | sbatch --quiet --output=/dev/null "${options[@]}"
cat "$folder/output"
exit "$(<"$folder/status")"
