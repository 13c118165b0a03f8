#!/usr/bin/env bash
# stubborn.sh RUNUP time|signal: triage must end a launcher that ignores SIGTERM, and nothing else.
set -u
folder=$(mktemp -d)
sleep 100 &
bystander=$!
# shellcheck disable=SC2016 # the inner shell expands it
launcher=(sh -c 'trap "" TERM; sleep 100 & echo $! >"$0/rank"; wait' "$folder")
if [[ $2 == time ]]; then
  "$1" triage --seconds 2 -- "${launcher[@]}"
else
  "$1" triage -- "${launcher[@]}" &
  until [[ -s $folder/rank ]]; do sleep 0.1; done
  kill $!
  wait $!
fi
echo "status $?"
for _ in {1..50}; do
  state=$(cut -d' ' -f3 "/proc/$(<"$folder/rank")/stat" 2>/dev/null)
  [[ ${state:-Z} != Z ]] || break
  sleep 0.1
done
[[ ${state:-Z} != Z ]] || echo "its rank has ended"
kill $bystander && echo "the bystander was alive"
rm -r "$folder"
