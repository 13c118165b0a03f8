# shellcheck shell=bash
# Builds the probes. Sourced by run.sh and pack.sh.
root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")

# build FOLDER "TARGET..." CMAKE_ARGUMENT...: silent unless it fails.
build() {
  local folder=$1 targets
  read -ra targets <<<"$2"
  mkdir -p "$folder"
  if ! { cmake -S "$root" -B "$folder" -DRUNUP_BACKEND=cuda -DRUNUP_WITH_KOKKOS=OFF \
    -DRUNUP_WITH_FORTRAN=OFF -DRUNUP_BUILD_TOOLS=OFF -DRUNUP_BUILD_TESTS=ON "${@:3}" &&
    cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
      --target "${targets[@]}"; } >"$folder/log" 2>&1; then
    cat "$folder/log" >&2
    exit 1
  fi
}
