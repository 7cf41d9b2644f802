# shellcheck shell=bash
# Slurm from Debian's packages: munge, MariaDB, slurmdbd, slurmctld, and a slurmd on each node.
#
#   CLUSTER_SLURM_CONF        lines for slurm.conf, which replace ours of the same key
#   CLUSTER_SLURM_CGROUP_CONF the text of cgroup.conf
#   CLUSTER_SLURM_CONFIGLESS  if set, nodes after the first fetch their configuration
#   CLUSTER_SLURM_CPUS        CPUs that each node claims (default 16)

cluster_prepare() {
  cluster_add_packages "$(host_suite)" mariadb-server-core
  cluster_add_packages "${CLUSTER_SUITE:-$(host_suite)}" slurmd slurmctld slurmdbd slurm-client munge
}

slurm_conf() {
  cat <<EOF
ClusterName=throwaway
SlurmctldHost=node1
SlurmUser=root
AuthType=auth/munge
MpiDefault=none
MailProg=/bin/true
StateSaveLocation=/var/spool/slurmctld
SlurmdSpoolDir=/var/spool/slurmd
SlurmdPidFile=/var/spool/slurmd/slurmd.pid
SlurmdLogFile=/run/cluster/log/%n.slurmd.log
SlurmdParameters=config_overrides
${CLUSTER_SLURM_CONFIGLESS:+SlurmctldParameters=enable_configless}
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/linux
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=node1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MessageTimeout=60
MaxArraySize=10001
ReturnToService=2
NodeName=node[1-$CLUSTER_NODES] CPUs=${CLUSTER_SLURM_CPUS:-16} RealMemory=4096
PartitionName=main Nodes=ALL Default=YES State=UP
EOF
}

cluster_configure() {
  unset "${!SLURM_@}" "${!SBATCH_@}" "${!SACCT_@}"
  local program
  # Debian leaves these links to its maintainer scripts.
  for program in /usr/sbin/slurm*-wlm; do [[ ! -e $program ]] || ln -sf "$program" "${program%-wlm}"; done
  rm -rf /etc/slurm /etc/munge /var/spool/slurm{d,ctld}
  mkdir -p /etc/slurm /etc/munge /run/munge /var/spool/slurmctld /run/cluster/mariadb/slurm_acct_db
  (umask 077 && head -c 128 /dev/urandom >/etc/munge/munge.key)
  { echo "${CLUSTER_SLURM_CONF:-}" && slurm_conf; } | awk -F= 'NF && !seen[$1]++' >/etc/slurm/slurm.conf
  # Without cgroup plugins slurmd still loads one, and cgroup/v1 alone asks nothing of the host.
  echo "${CLUSTER_SLURM_CGROUP_CONF:-CgroupPlugin=cgroup/v1}" >/etc/slurm/cgroup.conf
  install -m 600 /dev/stdin /etc/slurm/slurmdbd.conf <<EOF
DbdHost=node1
SlurmUser=root
AuthType=auth/munge
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
EOF
}

CLUSTER_NODE_DIRECTORIES+=(/var/spool/slurmd)

cluster_start_controller() {
  cluster_spawn munge munged --foreground --force --seed-file /run/munge/seed
  cluster_spawn mariadb mariadbd --no-defaults --user=root --datadir=/run/cluster/mariadb \
    --socket=/run/cluster/mariadb.socket --bind-address=127.0.0.1 --skip-grant-tables \
    --innodb-log-file-size=8M --innodb-buffer-pool-size=32M --innodb-use-native-aio=0
  cluster_await munge test -S /run/munge/munge.socket.2
  cluster_await mariadb test -S /run/cluster/mariadb.socket
  cluster_spawn slurmdbd slurmdbd -D
  cluster_await slurmdbd is_listening 6819
  cluster_spawn slurmctld slurmctld -D -i
  cluster_await slurmctld is_listening 6817
}

cluster_node_daemon() {
  local node=$1
  shift
  if [[ -n ${CLUSTER_SLURM_CONFIGLESS:-} ]] && ((node > 1)); then
    mount -t tmpfs -o mode=755 tmpfs /etc/slurm
    set -- --conf-server node1 "$@"
  fi
  exec slurmd -D "$@"
}

cluster_is_ready() { [[ $(sinfo -h -t idle -o '%D %t') == "$CLUSTER_NODES idle" ]]; }

cluster_node_log() { echo "/run/cluster/log/node$1.slurmd.log"; }
