#!/usr/bin/env bash
# Packs the checks of run.sh, the runup command and two MPIs into one file, for a machine that has
# nothing but an NVIDIA driver. It installs what it lacks.
#
#   tests/hardware/pack.sh [ARCHIVE]     (default: build/runup-hardware.run)
set -euo pipefail
# shellcheck source=tests/hardware/build.sh
source "$(dirname "$0")/build.sh"
# shellcheck source=tests/hardware/archive.sh
source "$root/tests/hardware/archive.sh"
# shellcheck source=cmake/packages.sh
source "$root/cmake/packages.sh"

if (($# > 1)) || [[ ${1:-} == -* ]]; then
  echo "usage: $0 [ARCHIVE]" >&2
  exit 2
fi
archive=${1:-$root/build/runup-hardware.run}
limit_mib=50
own_files=$root/build/hardware/pack
contents=$own_files/contents
conda=$root/build/conda/hardware

# CUDA 12 works on more drivers than 13. Installing it together with UCX picks the UCX made for it.
provide_packages() {
  install_packages gcc g++ cmake make pkgconf libhwloc-dev libjansson-dev libmpich-dev mpich
  have mpicc.mpich || fail "the plain MPI is Debian's MPICH, which was not found"
  from_conda_forge "$conda" "CUDA 12 and CUDA-aware Open MPI 5" openmpi=5 ucx \
    cuda-cudart-dev=12.4 cuda-crt-dev_linux-64=12.4 cuda-driver-dev
}

# build_part NAME "TARGET..." CMAKE_ARGUMENT...
# The empty flags keep out a CFLAGS such as -march=native, which another CPU may not understand.
# CMake's padding of the run path would make the programs load libraries from the current folder.
build_part() {
  say "building the $1 part"
  build "$own_files/$1" "$2" -G "Unix Makefiles" -DCMAKE_C_FLAGS= -DCMAKE_NO_BUILTIN_CHRPATH=ON \
    "-DCUDAToolkit_ROOT=$conda/targets/x86_64-linux" "${@:3}"
}

add_driver_probe() {
  build_part driver driver_probe -DRUNUP_WITH_MPI=OFF -DRUNUP_WITH_HWLOC=OFF
  add "$contents/driver" bin "$own_files/driver/tests/hardware/driver_probe"
}

# add_mpi_programs NAME CMAKE_ARGUMENT...
add_mpi_programs() {
  build_part "$1" "verdict_probe staging_probe startup_bench staging_bench runup_cli" -DRUNUP_WITH_MPI=ON \
    -DRUNUP_WITH_HWLOC=ON -DRUNUP_BUILD_TOOLS=ON "${@:2}"
  add "$contents/$1" bin "$own_files/$1"/{bin/runup,tests/hardware/{verdict,staging}_probe} \
    "$own_files/$1"/tests/bench/startup/{startup_bench,bench_with_runup,bench_by_hand} \
    "$own_files/$1"/tests/bench/staging/{staging_bench,bench_staged,bench_unstaged}
}

add_mpich() {
  add_mpi_programs plain -DMPI_C_COMPILER=/usr/bin/mpicc.mpich
  add "$contents/plain" bin /usr/bin/{mpiexec.hydra,hydra_pmi_proxy}
  mv "$contents"/plain/bin/{mpiexec.hydra,mpiexec}
  # Every machine has an unwinder of its own, and Debian's would need a newer C library.
  rm -r "$contents"/plain/{lib/libgcc_s.so.1,licences/libgcc-s1}
}

# UCX's modules for networks, and UCC's, are left out: they are large, and the jobs have one node.
add_open_mpi() {
  local prefix=$contents/aware
  # This MPI brings its own hwloc, and a process can hold only one.
  OMPI_CC=${CC:-cc} add_mpi_programs aware "-DMPI_C_COMPILER=$conda/bin/mpicc" \
    "-DRUNUP_HWLOC_INCLUDE_DIR=$conda/include" "-DRUNUP_HWLOC_LIBRARY=$conda/lib/libhwloc.so"
  add "$prefix" bin "$conda"/bin/{mpiexec,prterun,ompi_info}
  add "$prefix" lib/openmpi "$conda"/lib/openmpi/mca_*.so
  add "$prefix" lib/pmix "$conda"/lib/pmix/*.so
  add "$prefix" lib/ucx "$conda"/lib/ucx/lib{ucm_cuda,uct_cuda,uct_cma}.so.0
  strip --strip-debug "$prefix"/lib/{libstdc++.so.6,libucp.so.0} # this saves 10 MiB of the archive
  mkdir "$prefix"/{etc,share}
  cp -R "$conda"/share/{openmpi,pmix,prte} "$prefix/share"
  cp "$conda"/etc/{*-mca-params.conf,prte-default-hostfile} "$prefix/etc"
  sed -i 's/^opal_cuda_support = 0/opal_cuda_support = 1/' "$prefix/etc/openmpi-mca-params.conf"
}

glibc_needed() {
  find "$contents"/*/{bin,lib} -type f -exec objdump -p {} + |
    sed -n 's/.* GLIBC_\([0-9.]*\)$/\1/p' | sort -V | tail -n 1
}

provide_packages
rm -rf "$contents"
add_driver_probe
add_mpich
add_open_mpi
cp "$root"/{LICENSE,tests/hardware/{packed.sh,table.sh}} "$contents"
cp -RL /usr/share/common-licenses "$contents" # the packages' own notices refer to these texts
seal "$contents" "$archive" "$limit_mib"
say "$archive has $(du -m --apparent-size "$archive" | cut -f 1) MiB, and needs glibc $(glibc_needed)"
