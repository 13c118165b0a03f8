#!/usr/bin/env bash
# tidy.sh BUILD [FILE...]: runs clang-tidy on these files, or on all. Each is checked once, with the
# flags of the first configuration that compiles it, so that every back end is covered.
set -euo pipefail
shopt -s nullglob
build=$(readlink -f "$1")
cd "$(dirname "$(readlink -f "$0")")/.."
files=("${@:2}")
((${#files[@]})) || mapfile -t files < <(git ls-files '*.cpp' && git ls-files '*.c')

# One database, with one command for each file. It lacks the options that only GCC can use. For a
# file that no configuration compiles, clang-tidy borrows a neighbour's flags.
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
jq --slurp 'add | unique_by(.file) | map(.command |=
  gsub(" -(mmemset-strategy=[^ ]*|fno-fat-lto-objects|include [^ ]*cmake_pch.hxx)"; ""))' \
  "$build"/compile_commands.json "$build"/configurations/*/compile_commands.json >"$folder/compile_commands.json"

printf '%s\0' "${files[@]}" |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet "-p=$folder" --extra-arg=-Wno-unknown-warning-option 2>&1 |
  sed '/^[0-9]* warnings\? generated\.$/d'
