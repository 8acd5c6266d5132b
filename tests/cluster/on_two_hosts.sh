#!/usr/bin/env bash
# on_two_hosts.sh FOLDER ARGUMENTS...: mpirun with one rank on each of two network namespaces. Start it with
# `unshare --net --uts --mount`, so that both are private to it and end with it.
set -eu
folder=$1
shift
mount -t tmpfs tmpfs /run
ip netns add second
ip link add near type veth peer name far netns second
ip addr add 10.0.0.1/24 dev near
ip -n second addr add 10.0.0.2/24 dev far
for link in lo near; do ip link set "$link" up; done
for link in lo far; do ip -n second link set "$link" up; done
printf '127.0.0.1 localhost\n10.0.0.1 first\n10.0.0.2 second\n' >"$folder/hosts"
mount --bind "$folder/hosts" /etc/hosts
hostname first

cat >"$folder/enter" <<'END'
#!/bin/sh
host=$1
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname $host; $*"
END
chmod +x "$folder/enter"
mpirun --allow-run-as-root --prtemca plm_ssh_agent "$folder/enter" --mca pml ob1 --mca btl self,tcp \
  --host first,second -n 2 "$@"
