#!/usr/bin/env bash
# completion.sh SCRIPT RUNUP: what bash offers is what the command's parsers take.
set -uo pipefail
# shellcheck source=/dev/null
source "$1"
runup=$2
cli=$(dirname "$(readlink -f "$0")")/../../src/cli

# offers WORD...: the last word is the one that is being typed.
offers() {
  COMP_WORDS=("$runup" "$@")
  COMP_CWORD=$#
  _runup "$runup"
  printf '%s\n' "${COMPREPLY[@]}" | sort -u | xargs
}

expect() {
  local got
  got=$(offers "${@:2}")
  [[ $got == "$1" ]] && return
  echo "After 'runup ${*:2}' bash offers '$got', and not '$1'. It reads the usage in src/cli/main.c."
  exit 1
}

# Each command has a function <name>_main, whose file holds its flags. Only triage gives --events.
commands=$(grep -rohP --include=*.c '^int \K\w+(?=_main\()' "$cli" | sort)
expect "$(printf '%s\n' --help --version "$commands" | sort | xargs)" ""
for command in $commands; do
  file=$(grep -rl --include=*.c "^int ${command}_main(" "$cli")
  flags=$(grep -oP '\{"\K[a-z-]{2,}(?=", \w+_argument)|\{"--\K[a-z-]+(?=", &)' "$file" | grep -vx events | sed 's/^/--/')
  separator=$("$runup" --help | grep -E "^  runup $command( .*)? -- " >/dev/null && echo --)
  expect "$(printf '%s\n' --help "$flags" "$separator" | sort -u | xargs)" "$command" -
done

cd "$cli" || exit
expect doctor doc
expect main.c plan --topology main.
expect main.c doctor --svg = main.
expect "" plan --ranks ""
expect --json doctor --deep --j
expect _runup_offer_program exec --staging -- _runup_offer_p
expect main.c exec -- cat main.
expect main.c exec --staging cat main.
expect _runup_offer_program triage --jobs 3 _runup_offer_p
expect --seconds triage --jobs = 3 --s
expect --srun plan --cpus 0 : 1 --sr
expect "" no-such-command -
echo "completion agrees for" "$(xargs <<<"$commands")"
