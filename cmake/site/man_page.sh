#!/bin/sh
# man_page.sh LOWDOWN VERSION INDEX PAGE MARKDOWN [HEADER...]: writes the manual page PAGE.
set -eu
lowdown=$1 version=$2 index=$3 page=$4
shift 4
name=${page##*/}
trap 'rm -f "$page.md" "$page.roff"' EXIT

awk -v page="$name" -f "$(dirname "$0")/man_page.awk" "$index" "$@" >"$page.md"
# Smart punctuation would turn the two hyphens of a flag into a dash.
"$lowdown" -s -Tman --out-no-smarty --parse-no-super -M "title=${name%.*}" -M "section=${name##*.}" \
  -M "source=runup $version" -o "$page.roff" "$page.md"

# Code is set in bold, since a terminal has no font C. So that it can be copied, its hyphens stay
# ASCII and no word is split. The macros restore hyphenation from the register HY.
sed -E -e 's/\\f(C|\[CR?\])/\\fB/g' -e '/^[.]/!s/\\?-/\\-/g' \
  -e '/^[.](hy|ad)( |$)/d' -e '/^[.]TH/a .nr HY 0\n.nh\n.ad l' "$page.roff" >"$page"
