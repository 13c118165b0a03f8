#!/usr/bin/env bash
# layers.sh [ROOT]: fails if the product breaks a rule of "Layers" in docs/architecture.md. The order
# of the layers is read from the drawing there, so that the two cannot differ.
set -euo pipefail
cd "${1:-$(dirname "$(readlink -f "$0")")/..}"

mapfile -t files < <(find src backends -type f -name '*.[ch]' -o -name '*.[ch]pp' | sort)
awk '
  function refuse(why) { print FILENAME ":" FNR ": " why; failed = 1 }
  FILENAME ~ /[.]md$/ {
    if (/^```/) drawing = /^```layers/
    else if (drawing) for (i = 1; i <= NF; i++) if (sub(/^(src|backends)\//, "", $i)) row[$i] = FNR
    next
  }
  FNR == 1 {
    split(FILENAME, path, "/")
    own = path[2]
    if (!(own in row)) refuse("its folder is in no layer")
  }
  /^ *# *include +[<"]/ {
    split($0, quoted, /[<">]/)
    other = quoted[2]
    if (other ~ /[.][.]/) refuse(other " is a relative path")
    if (other ~ /^(startup\/|api\/lifecycle)/ && own != "api" && own != "startup") refuse("only api and startup may see the job")
    if (sub(/\/.*/, "", other) && other in row && other != own && row[other] <= row[own])
      refuse(quoted[2] " is not in a lower layer")
  }
  END { exit failed }
' docs/architecture.md "${files[@]}"

if grep -rniE 'nvidia|cuda|level.?zero|oneapi|sycl|rocm|rocr|gfx[0-9]|(^|[^a-z])(amd|hip|hsa|mig|mps|ze)([^a-z]|$)' src; then
  echo "These lines name a GPU vendor, which belongs in backends/."
  exit 1
fi
