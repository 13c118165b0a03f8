#!/usr/bin/env bash
# Builds and tests runup with the newest toolchains, in a Debian unstable folder. It needs root, and
# is not part of CI, since unstable changes every day.
#
#   tests/toolchains/run.sh [gcc] [clang]
#
#   gcc    GCC, HIP, Open MPI, and Debian's Kokkos package (OpenMP)
#   clang  Clang, CUDA 12 from conda-forge, Open MPI, and the Kokkos inside Trilinos
#
# UNSTABLE_ROOT moves the folder from build/unstable. CTEST_OPTIONS are passed to ctest.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
# shellcheck source=cmake/packages.sh
source cmake/packages.sh
root=${UNSTABLE_ROOT:-$PWD/build/unstable}

# The mounts end with the command.
inside() {
  # shellcheck disable=SC2016 # the inner shell expands these
  unshare --mount --pid --fork --kill-child bash -ec '
    root=$1
    mount --bind "$root" "$root"
    mount -t proc proc "$root/proc"
    mount --rbind /dev "$root/dev"
    mount --rbind /sys "$root/sys"
    mount --bind -o ro . "$root/source"
    exec env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive \
      chroot "$root" "${@:2}"' inside "$root" "$@"
}

install_inside() {
  inside apt-get -qq install -y --no-install-recommends "$@" >/dev/null
}

make_folder() {
  if [[ ! -x $root/usr/bin/apt-get ]]; then
    install_packages debootstrap
    debootstrap --variant=minbase unstable "$root" >/dev/null
  fi
  mkdir -p "$root/source"
  touch "$root/etc/hosts" # each job mounts its own over it
  # The folder reaches the mirror as this machine's own apt does, through a proxy or cache.
  apt-config dump --no-empty Acquire | grep -Ev '::(IndexTargets|CompressionTypes|Changelogs)' \
    >"$root/etc/apt/apt.conf.d/50machine"
  inside apt-get -qq update
  install_inside gcc g++ gfortran cmake make ninja-build pkgconf git file dpkg-dev iproute2 \
    libhwloc-dev libjansson-dev libgtest-dev libgmock-dev
}

# build_and_test NAME CMAKE_ARGUMENT...
build_and_test() {
  local options
  read -ra options <<<"${CTEST_OPTIONS:-}"
  inside cmake -G Ninja -S /source -B "/build/$1" -DRUNUP_WERROR=ON -DRUNUP_WITH_MPI=ON \
    -DRUNUP_WITH_KOKKOS=ON "${@:2}" &&
    inside cmake --build "/build/$1" --parallel "$(nproc)" -- -k0 &&
    inside ctest --test-dir "/build/$1" --parallel "$(nproc)" --output-on-failure "${options[@]}"
}

# The two Kokkos packages put their CMake files in one place, so each removes the other.
with_gcc() {
  install_inside libopenmpi-dev openmpi-bin libamdhip64-dev libkokkos-dev libtrilinos-kokkos-dev- &&
    build_and_test gcc -DRUNUP_BACKEND=hip -DMPI_C_COMPILER=mpicc.openmpi
}

with_clang() {
  install_inside clang libomp-dev libopenmpi-dev openmpi-bin libtrilinos-kokkos-dev libkokkos-dev- &&
    from_conda_forge "$root/opt/cuda" "the CUDA 12 runtime" cuda-cudart-dev=12.4 \
      cuda-crt-dev_linux-64=12.4 cuda-driver-dev &&
    build_and_test clang -DRUNUP_BACKEND=cuda -DCUDAToolkit_ROOT=/opt/cuda \
      -DMPI_C_COMPILER=mpicc.openmpi -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
}

(($# > 0)) || set -- gcc clang
if ((EUID != 0)) || [[ ! " $* " =~ ^(\ (gcc|clang))+\ $ ]]; then
  echo "usage, as root: tests/toolchains/run.sh [gcc] [clang]" >&2
  exit 2
fi
make_folder
status=0
for toolchain in "$@"; do
  case $toolchain in
  gcc) with_gcc || status=1 ;;
  clang) with_clang || status=1 ;;
  esac
done
exit "$status"
