#!/usr/bin/env bash
# tidy.sh BUILD [FILE...]: runs clang-tidy on these files, or on all. Each is checked once, with the
# flags of the first configuration that compiles it, so that every back end is covered.
set -euo pipefail
shopt -s nullglob
build=$(readlink -f "$1")
cd "$(dirname "$(readlink -f "$0")")/.."
files=("${@:2}")
((${#files[@]})) || mapfile -t files < <(git ls-files '*.cpp' && git ls-files '*.c')

# Clang refuses two options that only GCC has, so it reads copies of the databases without them.
copies=$(mktemp -d)
trap 'rm -r "$copies"' EXIT
for database in "$build"/compile_commands.json "$build"/configurations/*/compile_commands.json; do
  mkdir -p "$copies${database%/*}"
  sed -E 's/ -(mmemset-strategy=[^ ]*|fno-fat-lto-objects)//g' "$database" >"$copies$database"
done

for file in "${files[@]}"; do
  # For a file that no configuration compiles, clang-tidy borrows a neighbour's flags.
  folder=$build
  for database in "$build"/compile_commands.json "$build"/configurations/*/compile_commands.json; do
    if grep -qF "\"$PWD/$file\"" "$database"; then
      folder=${database%/*}
      break
    fi
  done
  printf '%s\0' "-p=$copies$folder" "$file"
done | xargs -0 -n 2 -P "$(nproc)" clang-tidy --quiet --extra-arg=-Wno-unknown-warning-option 2>&1 |
  sed '/^[0-9]* warnings\? generated\.$/d'
