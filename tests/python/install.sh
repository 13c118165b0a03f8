#!/usr/bin/env bash
# install.sh PYTHON WORK [PIP OPTION...]: PYTHON's pip builds a wheel from a git URL, and installs it
# in the new environment WORK/env. Nothing is downloaded, and the source is gone by then.
set -euxo pipefail
python=$1 work=$2
rm -rf "$work"
mkdir -m 700 "$work" "$work/source"
(cd "$(dirname "$(readlink -f "$0")")/../.." &&
  cp -R CMakeLists.txt LICENSE README.md pyproject.toml backends cmake docs include src "$work/source")

cd "$work"
git=(git -C source -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false)
"${git[@]}" init -q
"${git[@]}" add .
"${git[@]}" commit -q -m snapshot

pip=("$python" -m pip --isolated --no-cache-dir --disable-pip-version-check)
"${pip[@]}" wheel --no-index --no-build-isolation "${@:3}" "git+file://$work/source"
rm -rf source
"$python" -m venv --without-pip env
"${pip[@]}" --python env/bin/python install --no-index runup-*-py3-none-linux_*.whl
"${pip[@]}" install --no-index --target flat runup-*.whl
flat/bin/runup --version
test -e env/lib/python3*/site-packages/runup/py.typed
