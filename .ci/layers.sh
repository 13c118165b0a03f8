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
    if (other ~ /^(startup\/|api\/(lifecycle|current_job))/ && own != "api" && own != "startup") refuse("only api and startup may see the job")
    if (sub(/\/.*/, "", other) && other in row && other != own && row[other] <= row[own])
      refuse(quoted[2] " is not in a lower layer")
  }
  END { exit failed }
' docs/architecture.md "${files[@]}"

# A module is a source file with its header. It depends on those whose header it includes, and on
# those whose functions it names, since one header may declare the functions of several files.
dependencies() {
  awk '
    function module(path) { sub(/^(src|backends)\//, "", path); sub(/[.][a-z]+$/, "", path); return path }
    FNR == 1 { own = module(FILENAME); is_header = FILENAME ~ /[.]h(pp)?$/ }
    /^ *# *include +"/ { split($0, quoted, /"/); print own, module(quoted[2]); next }
    is_header || /^ *(\/\*|\*)/ { next }
    /^[a-z].*\(/ && !/^(static|typedef|extern) / && match($0, /[a-z_0-9]+\(/) {
      defined_in[substr($0, RSTART, RLENGTH - 1)] = defined_in[substr($0, RSTART, RLENGTH - 1)] " " own
    }
    {
      gsub(/"[^"]*"|\/\*.*/, "")
      for (i = split($0, words, /[^A-Za-z_0-9]+/); i > 0; i--) named[own, words[i]]
    }
    END {
      for (pair in named) {
        split(pair, use, SUBSEP)
        if (use[2] in defined_in && !index(defined_in[use[2]] " ", " " use[1] " "))
          for (i = split(defined_in[use[2]], owners, " "); i > 0; i--) print use[1], owners[i]
      }
    }
  ' "${files[@]}"
}

if ! dependencies | sort -u | tsort >/dev/null; then
  echo "These modules depend on each other in a cycle."
  exit 1
fi

if grep -rniE 'nvidia|cuda|level.?zero|oneapi|sycl|rocm|rocr|gfx[0-9]|(^|[^a-z])(amd|hip|hsa|mig|mps|ze)([^a-z]|$)' src; then
  echo "These lines name a GPU vendor, which belongs in backends/."
  exit 1
fi
