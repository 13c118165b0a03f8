#!/usr/bin/env bash
# man_pages.sh FOLDER RUNUP: the pages there are found by name, render cleanly, and hold what the
# manual and that command's help have.
set -euo pipefail
export MANPATH=$1 MANWIDTH=2000 LC_ALL=C.UTF-8
cd "$(dirname "$(readlink -f "$0")")/../.."

# Leaves out blocks of code, and the headings of tables.
code_in() {
  sed '/^ *\x60\x60\x60/,/^ *\x60\x60\x60/d; /^|/{N;/\n|-/d;P;D}' "$1" | tr '\n' ' ' |
    grep -oP '\x60[^\x60]+\x60' | tr -d '\140' | tr -s ' ' | sed 's/\\|/|/g'
}

# has_code_of PAGE FILE: all the code in the file's sentences is on the page, letter for letter.
has_code_of() {
  local page code count=0
  page=$(man --warnings "$1" 2>&1 | tr -s ' ')
  if grep -E '^(troff|<standard input>):|\]\([a-z-]+[.]md|^ ?[|]-' <<<"$page"; then exit 1; fi
  # No word is split at the end of a line, and no mark of emphasis is left.
  if MANWIDTH=80 man "$1" | grep -E '[[:alpha:]]‐$|:[*]$'; then exit 1; fi
  while read -r code; do
    [[ $page == *"$code"* ]] || { echo "$1 lacks: $code" && exit 1; }
    count=$((count + 1))
  done < <(code_in "$2")
  ((count > 10))
}

has_code_of runup.1 docs/command-line.md
has_code_of runup.3 docs/api.md
for topic in python settings findings placement; do has_code_of "runup-$topic" "docs/$topic.md"; done
has_code_of runup-binding docs/placement.md

page=$(man runup.1)
flags=$("$2" --help | grep -oE -- '--[a-z][a-z-]*')
for flag in $flags; do
  [[ $page == *"$flag"* ]] || { echo "docs/command-line.md lacks $flag" && exit 1; }
done

mapfile -t functions < <(grep -ohP '^RUNUP_API .*?\K\w+(?=\()' include/runup/*.h)
for function in "${functions[@]}"; do [[ $(man -w "$function") == "$1/man3/runup.3" ]]; done
page=$(man runup_init)
for function in "${functions[@]}"; do grep -q "RUNUP_API .*$function(" <<<"$page"; done
lexgrog "$1/man1/runup.1"
