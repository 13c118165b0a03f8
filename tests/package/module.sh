#!/usr/bin/env bash
# module.sh MODULECMD FILE COMMAND...: runs the command under that module file, linked into a site's
# tree. Unloading must then restore the path.
set -euo pipefail
modulecmd=$1 file=$2
module() { eval "$("$modulecmd" bash "$@")"; }
MODULEPATH=$(mktemp -d)
export MODULEPATH
trap 'rm -rf "$MODULEPATH"' EXIT
mkdir "$MODULEPATH/runup"
before=$PATH

cp "$file" "$MODULEPATH/runup/copied"
if module load runup/copied; then exit 1; fi

ln -s "$file" "$MODULEPATH/runup/linked"
module load runup/linked
"${@:3}"
[[ $(manpath -q) == */usr/share/man* ]]
module unload runup
[[ $PATH == "$before" && ! -v RUNUP_ROOT ]]
