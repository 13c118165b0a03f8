# shellcheck shell=bash
# Functions that install what a machine lacks. Sourced by quickstart.sh and by the CI script.

say() { echo "runup: $*" >&2; }
have() { command -v "$1" >/dev/null; }

# A cluster's packages come from its modules, and are not ours to add to.
may_install() { [[ -z ${LOADEDMODULES:-} ]]; }

have_header() { echo "#include <$1>" | "${CC:-cc}" -E -x c - >/dev/null 2>&1; }

# Judged by what works where that is possible, so that a copy from elsewhere counts.
is_present() {
  case $1 in
  gcc) have "${CC:-cc}" && have_header stdio.h ;;
  g++) have "${CXX:-c++}" ;;
  gfortran) have "${FC:-gfortran}" ;;
  ninja-build) have ninja ;;
  pkgconf) have pkg-config ;;
  iproute2) PATH=$PATH:/usr/sbin:/sbin have ip ;;
  abigail-tools) have abidiff ;;
  mpi-default-dev) have mpicc ;;
  mpi-default-bin) have mpiexec ;;
  libhwloc-dev) have_header hwloc.h || pkg-config --exists hwloc 2>/dev/null ;;
  libjansson-dev) have_header jansson.h || pkg-config --exists jansson 2>/dev/null ;;
  cmake | make | git | hipcc | file | python3 | lowdown | clang-format | clang-tidy | shellcheck) have "$1" ;;
  *) [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
  esac
}

# Debian starts a daemon as it installs it, unless this file says no. The tests start their own.
without_services() (
  policy=/usr/sbin/policy-rc.d as_root=()
  ((EUID == 0)) || as_root=(sudo)
  if [[ ! -e $policy && $* == *slurm* ]]; then
    trap '"${as_root[@]}" rm -f $policy' EXIT
    printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install -m 755 /dev/stdin $policy
  fi
  "$@"
)

# install_packages NAME...: installs those that are missing, or says how. Whoever needs one that is
# still missing reports it later: configuring stops, or a test is skipped by name.
install_packages() {
  local package missing=() offered=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  may_install || return 0
  for package in "$@"; do is_present "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0

  if ! have apt-get; then
    say "not found (by their Debian names): ${missing[*]}"
    return 0
  elif ((EUID != 0)); then
    if ! have sudo || ! { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
      say "some packages are missing. Have root run: apt-get install ${missing[*]}"
      return 0
    fi
    apt=(sudo "${apt[@]}")
  fi

  say "installing ${missing[*]}"
  "${apt[@]}" update || say "the package lists could not be updated"
  for package in "${missing[@]}"; do
    if [[ $(LC_ALL=C apt-cache policy "$package") == *Candidate:\ [0-9]* ]]; then
      offered+=("$package")
    else
      say "this distribution has no $package"
    fi
  done
  ((${#offered[@]})) || return 0
  without_services "${apt[@]}" install -y --no-install-recommends "${offered[@]}" >/dev/null
}

# from_conda_forge FOLDER WHAT PACKAGE...: succeeds if FOLDER holds the packages afterwards.
from_conda_forge() {
  local folder=$1 what=$2 client
  shift 2
  [[ ! -e $folder/.complete ]] || return 0
  may_install || return 1
  for client in micromamba mamba conda; do
    have "$client" || continue
    say "installing $what from conda-forge into $folder"
    rm -rf "$folder"
    if ! "$client" create -y -q -p "$folder" --override-channels -c conda-forge "$@" >/dev/null; then
      say "$client could not install $what"
      return 1
    fi
    touch "$folder/.complete"
    return
  done
  say "$what comes from conda-forge: put micromamba on the path to have it"
  return 1
}

# Debian 12 has no scikit-build-core, and a mypy that is too old for the package's keywords.
provide_python_tools() {
  from_conda_forge "$PWD/build/conda/python" "pip, scikit-build-core and mypy" python=3.11 pip \
    scikit-build-core=1 mypy=2
}
