#!/usr/bin/env bash
# Runs a command with a changed copy of a topology file on its standard input.
#
# usage: saved_as.sh HOW FILE COMMAND [ARGUMENT...]
set -euo pipefail
how=$1 file=$2
shift 2

copy() {
  case $how in
  crlf) sed 's/$/\r/' "$file" ;;
  bom) printf '\xef\xbb\xbf' && cat "$file" ;;
  gzip) gzip <"$file" ;;
  huge-gzip) { cat "$file" && head -c 70M /dev/zero | tr '\0' ' '; } | gzip --fast || true ;;
  many-tags) head -n 4 "$file" && awk 'BEGIN { for (i = 0; i < 600000; i++) print "<a b=\"c\"/>" }' ;;
  utf-16) printf '\xff\xfe' && iconv -f UTF-8 -t UTF-16LE "$file" ;;
  # From 2.10 on hwloc reads format 3.0, but no later one.
  hwloc-3) sed 's/<topology version="2.0"/<topology version="3.1"/' "$file" ;;
  nested)
    head -n 4 "$file"
    awk 'BEGIN { for (i = 0; i < 200000; i++) print "<object type=\"Misc\">" }'
    awk 'BEGIN { for (i = 0; i <= 200000; i++) print "</object>"; print "</topology>" }'
    ;;
  esac
}

copy | "$@"
