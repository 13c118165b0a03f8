#!/usr/bin/env bash
# steps.sh install|clean, or steps.sh WAY LANGUAGE: builds $WORK/WAY.LANGUAGE/consumer as a user would.
set -euxo pipefail
here=$(dirname "$(readlink -f "$0")")
way=$1
language=${2:-}
folder=$WORK/$way.$language
prefix=$WORK/moved

with_cmake() {
  "$CMAKE" -S "${source:-$WORK/consumer}" -B "$folder" -C "$BUILD/tests/package/cache.cmake" \
    "-DLANGUAGE=$language" "$@"
  "$CMAKE" --build "$folder"
}

with_package() { with_cmake -DWAY=find "-Drunup_DIR=$1/$LIBDIR/cmake/runup"; }

with_pkg_config() {
  local flags
  export PKG_CONFIG_PATH=$prefix/$LIBDIR/pkgconfig
  mkdir -p "$folder"
  cd "$folder"
  if [[ $language == C ]]; then
    read -ra flags < <(pkg-config --cflags --libs runup)
    set -- "$CC" "$WORK/consumer/main.c"
  elif pkg-config --exists runup-fortran; then
    read -ra flags < <(pkg-config --cflags --libs runup-fortran)
    set -- "$FC" "$WORK/consumer/main.f90"
  else
    read -ra flags < <(pkg-config --libs runup)
    set -- "$FC" "$(pkg-config --variable=includedir runup)/runup/runup.F90" "$WORK/consumer/main.f90"
  fi
  "$@" -o consumer "${flags[@]}" "-Wl,-rpath,$prefix/$LIBDIR"
}

copy_source() {
  mkdir -p "$folder/runup"
  (cd "$here/../.." && cp -R CMakeLists.txt LICENSE backends cmake include src tests "$folder/runup")
}

pack() { (cd "$BUILD" && "${CMAKE%/*}/cpack" -G "$1" -B "$folder"); }

case $way in
install)
  rm -rf "$WORK"
  mkdir -m 700 "$WORK"
  cp -R "$here/consumer" "$WORK"
  "$CMAKE" --install "$BUILD" --prefix "$WORK/first"
  mv "$WORK/first" "$prefix"
  ;;
clean) rm -rf "$WORK" ;;
find) with_package "$prefix" ;;
pkg-config) with_pkg_config ;;
staging)
  with_cmake -DWAY=find "-Drunup_DIR=$prefix/$LIBDIR/cmake/runup" -DSTAGES=ON
  cp -R "$prefix" "$WORK/with blanks"
  ;;
asks-mpi)
  with_cmake -DWAY=find "-Drunup_DIR=$prefix/$LIBDIR/cmake/runup" -DASKS_MPI=ON
  compile=("$MPICC" "$WORK/consumer/subfolder/main.c" -o "$folder/by_pkg_config" -ldl "-Wl,-rpath,$prefix/$LIBDIR")
  [[ $("${compile[@]}" 2>&1) == *"is not CUDA-aware"* ]]
  read -ra flags < <(PKG_CONFIG_PATH=$prefix/$LIBDIR/pkgconfig pkg-config --cflags --libs runup-gpu-aware-mpi)
  "${compile[@]}" "${flags[@]}"
  ;;
own-kokkos)
  source=$WORK/own_kokkos
  cp -R "$here/own_kokkos" "$WORK"
  cp "$here/../../docs/examples/halo_kokkos.cpp" "$source"
  with_package "$prefix"
  ;;
subdirectory)
  copy_source
  mv "$folder/runup" "$folder/runup[1]" # a path that a glob would take for a pattern
  with_cmake -DWAY=subdirectory "-DSOURCE=$folder/runup[1]"
  ;;
fetch)
  copy_source
  git=(git -C "$folder/runup" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false)
  "${git[@]}" init -q
  "${git[@]}" add .
  "${git[@]}" commit -q -m snapshot
  with_cmake -DWAY=fetch "-DSOURCE=file://$folder/runup" "-DTAG=$("${git[@]}" rev-parse HEAD)"
  ;;
tarball)
  pack TGZ
  mkdir -p "$folder/unpacked"
  tar -xf "$folder"/*.tar.gz -C "$folder/unpacked" --strip-components=1
  with_package "$folder/unpacked"
  ;;
deb)
  pack DEB
  [[ $(dpkg-deb --field "$folder"/*.deb Depends) == *libc6* ]]
  dpkg-deb --extract "$folder"/*.deb "$folder/unpacked"
  with_package "$folder/unpacked/usr"
  ;;
*) exit 2 ;;
esac
