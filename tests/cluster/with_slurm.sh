#!/usr/bin/env bash
# with_slurm.sh FOLDER COMMAND...: runs the command beside a one-node Slurm with two pretend GPUs. Start it with
# `unshare --net --uts --pid --fork --mount-proc`, so that the daemons are unreachable and end with it.
set -eu
folder=$1
shift
ip link set lo up
ip addr add 127.0.0.2/8 dev lo # Without a second address, name resolution fails.
hostname localhost

mkdir -p "$folder"/{state,spool}
export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$folder/munge.sock,cred_expire=5
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/ctld.pid
SlurmdPidFile=$folder/d.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000 Gres=gpu:2
PartitionName=p Nodes=ALL Default=YES
END
mknod "$folder/gpu0" c 1 3
mknod "$folder/gpu1" c 1 3
echo "Name=gpu File=$folder/gpu[0-1]" >"$folder/gres.conf"

mungekey --create --keyfile "$folder/key"
munged --key-file="$folder/key" --socket="$folder/munge.sock" --pid-file="$folder/m.pid" \
  --log-file="$folder/m.log" --seed-file="$folder/seed"
slurmctld
slurmd -N localhost
"$@"
