#!/usr/bin/env bash
# with_cards.sh CARD,CARD PROGRAM...: runs the program in a mount namespace whose /sys/class and /dev
# show made-up network cards. They are at 0000:b0:00.0, 0000:b1:00.0 and so on, as in two-domains.xml.
#
# A CARD is a name such as mlx5_0 or cxi0, and then any of these:
#   +down     its link is down            +hidden   it has no device file
#   +port2    only its second port is up  +apart    it is on a network of its own
#   +bare     it has no IP address
set -eu
if [[ ${1:-} != --inside ]]; then
  unshare --mount true 2>/dev/null || exit 77
  exec unshare --mount "$0" --inside "$@"
fi
IFS=, read -ra cards <<<"$2"
shift 2

root=$(mktemp -d)
mount -t tmpfs tmpfs "$root"
mkdir -p "$root"/{class/{infiniband,cxi},dev/infiniband,real-dev}
cp -a /sys/class/net "$root/class"
mount --rbind /dev "$root/real-dev"
for file in null zero random urandom shm fd stdin stdout stderr; do
  ln -s "$root/real-dev/$file" "$root/dev"
done

add_port() { # FOLDER STATE SUBNET_MANAGER
  mkdir -p "$1/gids"
  echo InfiniBand >"$1/link_layer"
  echo "$2" >"$1/state"
  echo "$3" >"$1/sm_lid"
  echo "fe80:0000:0000:0000:0002:c903:0001:000$index" >"$1/gids/0"
}

for index in "${!cards[@]}"; do
  card=${cards[index]} name=${cards[index]%%+*}
  device=$root/0000:b$index:00.0 interface=lo carrier=1 state="4: ACTIVE" manager=0x1
  [[ $card != *+bare* ]] || interface=ib$index
  [[ $card != *+down* ]] || carrier=0 state="1: DOWN"
  [[ $card != *+apart* ]] || manager=0x7
  mkdir -p "$device/net/$interface" "$device/infiniband_verbs/uverbs$index"
  echo $carrier >"$device/net/$interface/carrier"
  if [[ $name == cxi* ]]; then
    entry=$root/class/cxi/$name file=$name
    mkdir "$entry"
  else
    entry=$root/class/infiniband/$name file=infiniband/uverbs$index
    [[ $card != *+port2* ]] || { add_port "$entry/ports/2" "$state" $manager && state="1: DOWN"; }
    add_port "$entry/ports/1" "$state" $manager
  fi
  ln -s "$device" "$entry/device"
  [[ $card == *+hidden* ]] || touch "$root/dev/$file"
done

mount --bind "$root/class" /sys/class
mount --bind "$root/dev" /dev
exec "$@"
