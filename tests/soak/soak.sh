#!/usr/bin/env bash
# The long runs of tests/README.md. Each prints a line for every launch, and the output of those
# that went wrong.
#   soak.sh launches COUNT SEED BUILD...        a rank is delayed or killed at a random call
#   soak.sh failures RANK FIRST STRIDE BUILD    each call of that rank fails, one to a launch
#   soak.sh valgrind BUILD                      a whole run, and the quick sweep, under memcheck
set -eu
here=$(dirname "$(readlink -f "$0")")
wrong=0

# run BUILD LINE... sets `output`.
run() {
  local job
  job=$(find "$1/tests/soak/jobs" -name soak.healthy.job)
  output=$("$here/../support/vary.sh" "$job" JOB_TIMEOUT=40 "JOB_EXPECT=()" "${@:2}" 2>&1)
}

report() {
  echo "$1: $2 $(sed -n 's/^fault injected at call [0-9]*: //p' <<<"$output" | head -n 1)"
  [[ $1 != WRONG ]] || { echo "$output" && wrong=$((wrong + 1)); }
}

# count_calls BUILD LINE... sets `calls`.
count_calls() {
  run "$@" || { local status=$? && echo "$output" && exit $status; }
  calls=$(sed -n 's/^counted \([0-9]*\) calls/\1/p' <<<"$output")
}

ended_early() {
  [[ $output == *"fault injected at call"* && $output == *"FAILED: the job ended with status"* &&
    ! $output =~ Sanitizer|runtime\ error:|Segmentation|-crash\] ]]
}

launch_once() {
  local layouts=("JOB_NODES='' JOB_RANKS=2" "JOB_NODES='' JOB_RANKS=3" "JOB_NODES=A:2,B:1")
  local layout=${layouts[RANDOM % 3]} truth=works fault shim=""
  # Without the shim these MPIs read device buffers on the CPU.
  ((RANDOM % 4)) || truth=broken shim='unset "JOB_PRELOAD[0]"'
  fault="$((RANDOM % 2)) $((1 + RANDOM % calls))"
  if ((RANDOM % 2)); then fault="kill $fault"; else fault="delay $fault $((RANDOM % 300))"; fi
  local name="$1 ${layout##*=} $truth $fault"
  if run "$1" "$layout" "$shim" "JOB_COMMAND=(\"\$JOB_COMMAND\" $truth $fault)"; then
    report finished "$name"
  elif [[ $fault == kill* && $output != *": expected "* ]] && ended_early; then
    report ended "$name"
  else
    report WRONG "$name"
  fi
}

launches() {
  local builds=("${@:3}") launch
  RANDOM=$2
  count_calls "$3" "JOB_NODES='' JOB_RANKS=2" "JOB_COMMAND=(\"\$JOB_COMMAND\" works)"
  for ((launch = 0; launch < $1; launch++)); do launch_once "${builds[launch % ${#builds[@]}]}"; done
}

# Only a failure of MPI itself may end the job, and then with a finding.
failures() {
  local call
  count_calls "$4" "JOB_COMMAND+=(fail $1 0)"
  for ((call = $2; call <= calls; call += $3)); do
    if run "$4" "JOB_ENV+=(RUNUP_TIMEOUT=3)" "JOB_COMMAND+=(fail $1 $call)"; then
      report finished "$call"
    elif [[ $output =~ call\ $call:\ MPI_Finalize ||
      ($output =~ call\ $call:\ MPI_ && $output =~ error\ \[(mpi-failed|device-mpi-hang|host-mpi-broken)\]) ]] &&
      [[ $output != *": expected "* || $output == *": expected mpi_runs"* ]] && ended_early; then
      report ended "$call"
    else
      report WRONG "$call"
    fi
  done
}

memcheck() {
  local tool="valgrind --quiet --error-exitcode=1 --suppressions='$here/valgrind.supp'" words
  for words in "works everything" "works sweep 0"; do
    if run "$1" JOB_TIMEOUT=900 "JOB_NODES='' JOB_RANKS=2" \
      "JOB_COMMAND=($tool \"\$JOB_COMMAND\" $words)"; then
      report finished "$words"
    else
      report WRONG "$words"
    fi
  done
}

case ${1:-}/$# in
launches/[4-9]) launches "${@:2}" ;;
failures/5) failures "${@:2}" ;;
valgrind/2) memcheck "$2" ;;
*) sed -n '2,6s/^# //p' "$0" >&2 && exit 2 ;;
esac
echo "$wrong went wrong"
((wrong == 0))
