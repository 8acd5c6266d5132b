#!/usr/bin/env bash
# two_nodes.sh FOLDER COMMAND...: runs the command on n1 of a Slurm of two nodes, n1 and n2. Each has four pretend GPUs
# and, like many real nodes, an idle Docker bridge. The nodes are network namespaces that nothing else can reach, and
# all their processes end with the command. Slurm's own files go in FOLDER.
set -eu
if [ $$ != 1 ]; then
  exec unshare --net --uts --mount --pid --fork --kill-child --mount-proc "$0" "$@"
fi
folder=$1
shift

mount -t tmpfs tmpfs /run
ip netns attach n1 $$
ip netns add n2
ip link add eth0 type veth peer name eth0 netns n2
for i in 1 2; do
  ip -n "n$i" -batch - <<END
link add docker0 type bridge
address add 172.17.0.1/16 dev docker0
address add 10.0.0.$i/24 dev eth0
link set lo up
link set eth0 up
link set docker0 up
END
done
printf '127.0.0.1 localhost\n10.0.0.1 n1\n10.0.0.2 n2\n' >/run/hosts
mount --bind /run/hosts /etc/hosts

export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=n1
SlurmUser=root
AuthInfo=socket=/run/munge.socket,cred_expire=5
StateSaveLocation=$folder
SlurmdSpoolDir=$folder/spool-%n
SlurmctldLogFile=$folder/controller.log
SlurmdLogFile=$folder/%n.log
SlurmdPidFile=/run/%n.pid
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
MessageTimeout=60
GresTypes=gpu
NodeName=n[1-2] CPUs=16 RealMemory=128000 Gres=gpu:4
PartitionName=all Nodes=ALL Default=YES
END
for i in 0 1 2 3; do mknod "/run/gpu$i" c 1 3; done
echo "Name=gpu File=/run/gpu[0-3]" >"$folder/gres.conf"

hostname n1
mungekey --create --keyfile /run/munge.key
munged --force --key-file=/run/munge.key --socket=/run/munge.socket --pid-file=/run/munge.pid \
  --log-file="$folder/munge.log" --seed-file=/run/munge.seed
slurmctld
slurmd
nsenter --net=/run/netns/n2 unshare --uts sh -c 'hostname n2; slurmd'
timeout 60 sh -c 'until [ "$(sinfo --noheader --states=idle --format=%D)" = 2 ]; do sleep 0.2; done'
# Not exec: as process 1, this shell reaps the orphans of the daemons.
"$@"
exit
