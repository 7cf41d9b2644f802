# shellcheck shell=bash
# An installed OpenPBS: PostgreSQL, pbs_comm, the server and the scheduler, and a MoM on each node.
#
#   PBS_EXEC                where it is installed (default /opt/pbs)
#   CLUSTER_PBS_CPUS        CPUs that each node claims (default 16)
#   CLUSTER_PBS_MOM_CONFIG  more lines for mom_priv/config

pbs_home=/var/spool/pbs

cluster_prepare() {
  export PBS_EXEC=${PBS_EXEC:-/opt/pbs}
  [[ -x $PBS_EXEC/sbin/pbs_server.bin && -x $PBS_EXEC/sbin/pbs_mom ]] ||
    cannot_run "found no OpenPBS server and MoM in $PBS_EXEC. Install them and set PBS_EXEC."
}

CLUSTER_NODE_DIRECTORIES+=("$pbs_home"/{aux,checkpoint,mom_logs,mom_priv,spool,undelivered})

cluster_configure() {
  local name n
  for name in "${!PBS_@}"; do [[ $name == PBS_EXEC ]] || unset "$name"; done
  # PBS expects all of PostgreSQL's programs on PATH, where Debian does not put them.
  PATH=$PBS_EXEC/bin:$PBS_EXEC/sbin:$(printf '%s:' /usr/lib/postgresql/*/bin)$PATH
  rm -rf $pbs_home /etc/pbs.conf
  # The default PBS_TMPDIR is the host's, where qsub's socket would serve other clusters too.
  cat >/etc/pbs.conf <<EOF
PBS_EXEC=$PBS_EXEC
PBS_HOME=$pbs_home
PBS_SERVER=node1
PBS_TMPDIR=/tmp
PBS_START_SERVER=1
PBS_START_SCHED=1
PBS_START_COMM=1
PBS_START_MOM=1
EOF
  # "sameconf" makes PBS_HOME and nothing else: no service is registered.
  "$PBS_EXEC/libexec/pbs_postinstall" server '' "$PBS_EXEC" $pbs_home '' sameconf \
    >/run/cluster/log/install.log
  echo "PATH=$PBS_EXEC/bin:/usr/bin:/bin" >$pbs_home/pbs_environment
  # Debian's /etc/profile, which every job's login shell reads, replaces PATH.
  echo "PATH=$PBS_EXEC/bin:\$PATH" >/etc/profile.d/pbs.sh
  # shellcheck disable=SC2016 # MoM's directives start with $
  printf '%s\n' '$clienthost node1' '$usecp *:/ /' "${CLUSTER_PBS_MOM_CONFIG:-}" \
    >$pbs_home/mom_priv/config
  for n in $(node_numbers); do
    mkdir -p "/run/cluster/node$n$pbs_home"
    cp -a $pbs_home/{aux,checkpoint,mom_logs,mom_priv,spool,undelivered} "/run/cluster/node$n$pbs_home"
  done
}

pbs_answers() { qmgr -c 'list server' >/dev/null 2>&1; }

cluster_start_controller() {
  local n
  install -d -o postgres -g postgres /run/postgresql
  cluster_spawn comm pbs_comm -N
  PBS_DATA_SERVICE_USER=postgres PBS_DATA_SERVICE_PORT=15007 \
    "$PBS_EXEC/libexec/pbs_db_utility" install_db >>/run/cluster/log/install.log 2>&1
  cluster_spawn sched pbs_sched -N
  cluster_spawn server pbs_server -N -t create
  cluster_await server pbs_answers
  {
    echo 'create queue workq queue_type=execution,enabled=true,started=true'
    echo 'set server default_queue=workq,job_history_enable=true,flatuid=true'
    for n in $(node_numbers); do
      echo "create node node$n resources_available.ncpus=${CLUSTER_PBS_CPUS:-16}"
    done
    echo 'set server scheduling=true,scheduler_iteration=2'
  } | qmgr -a >>/run/cluster/log/install.log 2>&1
}

cluster_node_daemon() { exec pbs_mom -N "${@:2}"; }

cluster_is_ready() { [[ $(pbsnodes -a | grep -c 'state = free') == "$CLUSTER_NODES" ]]; }

cluster_node_log() { echo "/run/cluster/node$1$pbs_home/mom_logs/$(date +%Y%m%d)"; }

# The server takes some seconds to hand a change of hooks to its MoMs.
pbs_hooks_arrived() {
  local n file copies resources=$pbs_home/server_priv/resourcedef
  for n in $(node_numbers); do
    copies=/run/cluster/node$n$pbs_home/mom_priv/hooks
    for file in "$pbs_home"/server_priv/hooks/*.{HK,PY,CF}; do
      [[ -f $file && ${file##*/} != PBS* ]] || continue
      grep -q '^event=.*exec' "${file%.*}.HK" || continue
      cmp -s "$file" "$copies/${file##*/}" || return
      # The resources follow the hooks by a second or so.
      [[ ! -s $resources ]] || cmp -s "$resources" "$copies/resourcedef" || return
    done
    for file in "$copies"/*.HK; do
      [[ ! -f $file || -f $pbs_home/server_priv/hooks/${file##*/} ]] || return
    done
  done
}

cluster_enable() {
  on-node 1 cputally setup pbs
  wait_until 120 pbs_hooks_arrived
}
