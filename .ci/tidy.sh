#!/usr/bin/env bash
# tidy.sh BUILD [FILE...]: runs clang-tidy on these files, or on all. Each is checked once, with the
# flags of the first configuration that compiles it, so that every back end is covered.
set -euo pipefail
shopt -s nullglob
build=$(readlink -f "$1")
cd "$(dirname "$(readlink -f "$0")")/.."

# One database, with one command for each file. It lacks the options that only GCC can use. For a
# file that no configuration compiles, clang-tidy borrows a neighbour's flags.
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
jq --slurp 'add | unique_by(.file) | map(.command |=
  gsub(" -(mmemset-strategy=[^ ]*|fno-fat-lto-objects|include [^ ]*cmake_pch.hxx)"; ""))' \
  "$build"/compile_commands.json "$build"/configurations/*/compile_commands.json >"$folder/compile_commands.json"

tidy=(clang-tidy --quiet "-p=$folder" --extra-arg=-Wno-unknown-warning-option)

check_each() { printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" "${tidy[@]}"; }

# Reading GoogleTest takes most of a unit test's time, so those files are checked as one.
check_all() {
  mapfile -t units < <(git ls-files 'tests/unit/*.cpp')
  mapfile -t others < <(git ls-files '*.cpp' ':!tests/unit' && git ls-files '*.c')
  local included=("${units[@]:1}") status=0
  "${tidy[@]}" --checks=-bugprone-suspicious-include "${units[0]}" \
    "${included[@]/#/"--extra-arg=-include$PWD/"}" &
  check_each "${others[@]}" || status=$?
  wait $! && return "$status"
}

if (($# > 1)); then check_each "${@:2}"; else check_all; fi 2>&1 |
  sed '/^[0-9]* warnings\? generated\.$/d'
