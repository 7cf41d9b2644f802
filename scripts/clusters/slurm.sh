# shellcheck shell=bash
# Slurm from Debian's packages: munge, MariaDB, slurmdbd, slurmctld, and a slurmd on each node.
#
#   CLUSTER_SLURM_CONF        lines for slurm.conf (; ends one too), which replace ours of the same key
#   CLUSTER_SLURM_CGROUP_CONF the text of cgroup.conf
#   CLUSTER_SLURM_CONFIGLESS  if set, nodes after the first fetch their configuration
#   CLUSTER_SLURM_CPUS        CPUs that each node claims (default 16)
#   CLUSTER_SLURM_TREE        another Slurm to run: a tree whose usr/ holds it, configured with
#                             --prefix=/usr --sysconfdir=/etc/slurm
#   CLUSTER_SLURM_OLD_MODULE  if set, another release gets the module built for this host's

# A module loads in one release only, so another release needs a build of its own.
build_module_for() (
  local build=$CPUTALLY_SOURCE/build/slurm-${CLUSTER_SUITE:-tree}
  install_packages build
  mkdir -p "$build"
  exec 9<"$build"
  flock 9
  cmake -S "$CPUTALLY_SOURCE" -B "$build" --preset release --log-level=WARNING \
    -DCPUTALLY_SLURM_PREFIX="$1/usr" >/dev/null
  cmake --build "$build" --target slurm_module
  DESTDIR=$build/installed cmake --install "$build" --component slurm >/dev/null
)

cluster_prepare() {
  local slurm=(slurmd slurmctld slurmdbd slurm-client munge) other=${CLUSTER_SLURM_TREE:-}
  cluster_add_packages "$(host_suite)" mariadb-server-core
  if [[ ${CLUSTER_SUITE:-$(host_suite)} == "$(host_suite)" ]]; then
    cluster_add_packages "$(host_suite)" "${slurm[@]}"
  else
    cluster_add_packages "$CLUSTER_SUITE" "${slurm[@]}"
    other=$(unpack_packages "$CLUSTER_SUITE" libslurm-dev)
    # Debian 13's client library makes slurmdbd give up with error 5027.
    CLUSTER_SLURM_MARIADB=$(unpack_packages "$(host_suite)" libmariadb3)
    export CLUSTER_SLURM_MARIADB
  fi
  [[ -z ${CLUSTER_SLURM_TREE:-} ]] || cluster_add_layer "$other"
  [[ -n $other ]] || return 0
  build_module_for "$other"
  export CLUSTER_SLURM_MODULE=$CPUTALLY_SOURCE/build/slurm-${CLUSTER_SUITE:-tree}/installed
}

install_matching_module() { cp -r --remove-destination "$CLUSTER_SLURM_MODULE/usr" /; }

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
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,bf_interval=1
MessageTimeout=60
MaxArraySize=10001
ReturnToService=2
NodeName=node[1-$CLUSTER_NODES] CPUs=${CLUSTER_SLURM_CPUS:-16} RealMemory=4096
PartitionName=main Nodes=ALL Default=YES State=UP
EOF
}

# Older releases must load a cgroup plugin even if they use none, and v1's asks nothing of the host.
idle_cgroup_plugin() {
  if [[ $(slurmd -V) =~ \ 2[0-3]\. ]]; then echo cgroup/v1; else echo disabled; fi
}

cluster_configure() {
  unset "${!SLURM_@}" "${!SBATCH_@}" "${!SACCT_@}"
  local program
  # Debian leaves these links to its maintainer scripts.
  for program in /usr/sbin/slurm*-wlm; do
    [[ ! -e $program || -n ${CLUSTER_SLURM_TREE:-} ]] || ln -sf "$program" "${program%-wlm}"
  done
  [[ -z ${CLUSTER_SLURM_MODULE:-} || -n ${CLUSTER_SLURM_OLD_MODULE:-} ]] || install_matching_module
  if [[ -n ${CLUSTER_SLURM_MARIADB:-} ]]; then
    env -C "$CLUSTER_SLURM_MARIADB" sh -c 'cp -L --parents usr/lib/*/libmariadb.so.3 /'
  fi
  rm -rf /etc/slurm /etc/munge /var/spool/slurm{d,ctld}
  mkdir -p /etc/slurm /etc/munge /run/munge /var/spool/slurmctld /run/cluster/mariadb/slurm_acct_db
  (umask 077 && head -c 128 /dev/urandom >/etc/munge/munge.key)
  { tr ';' '\n' <<<"${CLUSTER_SLURM_CONF:-}" && slurm_conf; } |
    awk -F= 'NF && !seen[$1]++' >/etc/slurm/slurm.conf
  echo "${CLUSTER_SLURM_CGROUP_CONF:-CgroupPlugin=$(idle_cgroup_plugin)}" >/etc/slurm/cgroup.conf
  install -m 600 /dev/stdin /etc/slurm/slurmdbd.conf <<EOF
DbdHost=node1
SlurmUser=root
AuthType=auth/munge
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
EOF
}

CLUSTER_NODE_DIRECTORIES+=(/var/spool/slurmd /run/munge)

# Each node needs its own, since one munged takes a credential's second reader for a replay.
start_munge() {
  cluster_spawn "$1" munged --foreground --force --seed-file /run/munge/seed
  cluster_await "$1" test -S /run/munge/munge.socket.2
}

cluster_start_controller() {
  local node
  cluster_spawn mariadb mariadbd --no-defaults --user=root --datadir=/run/cluster/mariadb \
    --socket=/run/cluster/mariadb.socket --bind-address=127.0.0.1 --skip-grant-tables \
    --innodb-log-file-size=8M --innodb-buffer-pool-size=32M --innodb-use-native-aio=0
  start_munge munge
  for node in $(node_numbers); do on-node "$node" cluster-call start_munge "munge$node"; done
  cluster_await mariadb test -S /run/cluster/mariadb.socket
  cluster_spawn slurmdbd slurmdbd -D
  cluster_await slurmdbd is_listening 6819
  cluster_spawn slurmctld slurmctld -D -i
  cluster_await slurmctld is_listening 6817
}

cluster_node_daemon() {
  local node=$1 sanitizer
  shift
  if [[ -n ${CLUSTER_SLURM_CONFIGLESS:-} ]] && ((node > 1)); then
    mount -t tmpfs -o mode=755 tmpfs /etc/slurm
    set -- --conf-server node1 "$@"
  fi
  # A sanitizer's runtime must be the first library in slurmstepd. Slurm's own leaks are not ours.
  sanitizer=$(ldd "$CPUTALLY_BUILD/lib/libcputally.so" | awk '/libasan/ { print $3 }')
  [[ -z $sanitizer ]] || export LD_PRELOAD=$sanitizer ASAN_OPTIONS=detect_leaks=0
  exec slurmd -D "$@"
}

cluster_is_ready() { [[ $(sinfo -h -t idle -o '%D %t') == "$CLUSTER_NODES idle" ]]; }

cluster_node_log() { echo "/run/cluster/log/node$1.slurmd.log"; }
