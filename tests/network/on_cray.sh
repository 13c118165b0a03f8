#!/usr/bin/env bash
# on_cray.sh PROGRAM...: runs the program where a Cray node's name file holds $NODE_NAME. The file is
# /proc/cray_xt/cname for a name that starts with c, else /etc/cray/xname. Only this process sees it.
set -eu
if [[ $1 != --inside ]]; then
  exec unshare --mount --propagation private "$0" --inside "$@"
fi
shift

# A folder cannot be added to either place, so each is rebuilt from links to the real one.
file=/etc/cray/xname
[[ $NODE_NAME != c* ]] || file=/proc/cray_xt/cname
folder=${file%/*/*}
real=$(mktemp -d)
mount --rbind "$folder" "$real"
mount -t tmpfs tmpfs "$folder"
ln -s "$real"/* "$folder"
rm -f "${file%/*}"
# UCX opens its peers' memory through /proc, and they may start later. The job's own namespace
# keeps their process ids small.
[[ $folder != /proc ]] || ln -sf -t /proc "$real"/{1..1000}
mkdir "${file%/*}"
echo "$NODE_NAME" >"$file"
exec "$@"
