# shellcheck shell=bash
# Gathers programs with their libraries and licences, and makes an archive that unpacks itself.

fail() {
  echo "runup: $*" >&2
  exit 1
}

# The C library must match the other machine's loader, and the driver its kernel module.
is_the_machines_own() {
  [[ $1 =~ ^(lib(c|m|dl|rt|util|pthread|resolv|cuda|nvidia-[a-z]+)\.so|ld-linux) ]]
}

# add_licence PREFIX FILE: copies the licence of the conda or Debian package that owns FILE.
add_licence() {
  local file folder record package texts
  file=$(readlink -f "$2")
  folder=${file%/*}
  while [[ -n $folder && ! -d $folder/conda-meta ]]; do folder=${folder%/*}; done
  if [[ -n $folder ]]; then
    record=$(grep -lF "\"${file#"$folder"/}\"" "$folder"/conda-meta/*.json | head -n 1)
    package=$(basename "$record" .json)
    texts=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")/info/licenses
    # GCC's packages install theirs instead.
    [[ ! $package =~ ^lib(gcc|stdcxx)- ]] || texts=$folder/share/licenses
  else
    # dpkg knows some files of /usr/lib by their older place, /lib.
    package=$(dpkg-query -S "$file" 2>/dev/null || dpkg-query -S "${file#/usr}") ||
      fail "$file cannot be packed, because no package tells its licence"
    package=${package%%:*}
    texts=/usr/share/doc/$package/copyright
  fi
  [[ -e $texts ]] || fail "$file cannot be packed without its licence, which is not in $texts"
  mkdir -p "$1/licences/$package"
  cp -RL "$texts" "$1/licences/$package"
}

# add_file PREFIX PLACE FILE. Files from the folder $own_files are under runup's own licence.
add_file() {
  [[ ! -e $1/$2 ]] || return 0
  install -D "$3" "$1/$2"
  [[ $3 == "${own_files:?}"/* ]] || add_licence "$1" "$3"
}

# add PREFIX FOLDER FILE...: copies each file to PREFIX/FOLDER, and what it loads to PREFIX/lib.
add() {
  local file needs name path
  for file in "${@:3}"; do
    add_file "$1" "$2/${file##*/}" "$file"
    needs=$(ldd "$file")
    while read -r name _ path; do
      if [[ $name == /* || $name == linux-vdso* ]] || is_the_machines_own "$name"; then continue; fi
      [[ $path == /* ]] || fail "$file needs $name, which was not found"
      add_file "$1" "lib/$name" "${path% (0x*}"
    done <<<"$needs"
  done
}

# seal FOLDER ARCHIVE LIMIT_MIB. It uses gzip, because the smallest systems have no xz.
seal() {
  rm -f "$2"
  {
    cat "$(dirname "${BASH_SOURCE[0]}")/unpack.sh"
    tar -C "$1" -cz --owner=0 --group=0 .
  } >"$2.part"
  if (($(stat -c %s "$2.part") >= $3 << 20)); then
    rm "$2.part"
    fail "the archive would not be under $3 MiB; its contents are in $1"
  fi
  chmod +x "$2.part"
  mv "$2.part" "$2"
}
