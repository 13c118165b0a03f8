# shellcheck shell=bash
# Completion for runup. It reads the commands and their flags from `runup --help`.

_runup_offer() { mapfile -t COMPREPLY < <(compgen "$@" -- "$current"); }

_runup_offer_files() {
  compopt -o filenames 2>/dev/null
  _runup_offer -f
}

# What follows the flags is a command line of its own, which bash-completion can take over.
_runup_offer_program() {
  if declare -F _comp_command_offset >/dev/null; then
    _comp_command_offset "$1"
  elif declare -F _command_offset >/dev/null; then
    _command_offset "$1"
  elif ((COMP_CWORD == $1)); then
    _runup_offer -c
  else
    _runup_offer_files
  fi
}

_runup_takes_value() { [[ $1 == --?* && $usage == *"$1 "[[:upper:]]* ]]; }

_runup() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local program=${1/#\~\//$HOME/} lines usage at word before
  COMPREPLY=()
  lines=$("$program" --help 2>/dev/null | sed -n 's/^  runup //p')
  if ((COMP_CWORD == 1)); then
    _runup_offer -W "$(grep -oE '^[a-z-]+' <<<"$lines") --help"
    return
  fi
  usage=$(awk -v name="${COMP_WORDS[1]}" '$1 == name && name !~ /^-/' <<<"$lines")
  [[ -n $usage ]] || return 0

  if [[ $usage == *" -- "* ]]; then
    for ((at = 2; at <= COMP_CWORD; at++)); do
      word=${COMP_WORDS[at]} before=${COMP_WORDS[at - 1]}
      if [[ $before != -- ]]; then # which may be left out
        [[ $word == [!-=]* && $before != = ]] || continue
        ! _runup_takes_value "$before" || continue
      fi
      _runup_offer_program "$at"
      return
    done
  fi

  # Bash splits --flag=value into three words.
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current != = ]] || current=
  if [[ $previous == --?* && $usage == *"$previous FILE"* ]]; then
    _runup_offer_files
  elif ! _runup_takes_value "$previous"; then
    _runup_offer -W "$(grep -oE -- '--[a-z-]*' <<<"$usage") --help"
  fi
}

complete -F _runup runup
