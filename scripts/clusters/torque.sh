# shellcheck shell=bash
# An installed Torque: pbs_server and its FIFO scheduler, and trqauthd and a MoM on each node.
#
#   TORQUE_PREFIX              where it is installed (default /usr/local)
#   CLUSTER_TORQUE_CPUS        CPUs that each node claims (default 16)
#   CLUSTER_TORQUE_MOM_CONFIG  more lines for mom_priv/config

export TORQUE_PREFIX=${TORQUE_PREFIX:-/usr/local}
torque_home=/var/spool/torque

torque_was_built_with() { "$TORQUE_PREFIX/sbin/pbs_mom" --about | grep -q -e "^configure:.*$1"; }

cluster_prepare() {
  local daemon
  for daemon in pbs_server pbs_sched pbs_mom trqauthd; do
    [[ -x $TORQUE_PREFIX/sbin/$daemon ]] ||
      cannot_run "found no $daemon in $TORQUE_PREFIX/sbin. Install Torque and set TORQUE_PREFIX."
  done
  "$TORQUE_PREFIX/sbin/pbs_mom" --about | grep -q "^serverhome: *$torque_home/\?$" ||
    cannot_run "the Torque in $TORQUE_PREFIX does not start, or its home is not $torque_home"
  if torque_was_built_with --enable-cgroups && [[ $CLUSTER_CGROUPS != machine ]]; then
    cannot_run "this Torque makes memory cgroups. Run it in a disposable VM, with --cgroups machine."
  fi
  export CLUSTER_COMPONENTS=join
}

CLUSTER_NODE_DIRECTORIES+=("$torque_home")

# setup replaces the plug-in that pbs_mom is linked with, which must not reach the host's copy.
torque_shield_plugin() {
  local folder
  folder=$(ldd "$TORQUE_PREFIX/sbin/pbs_mom" | awk '$1 ~ /^libresource_plugin/ { print $3 }')
  folder=${folder%/*}
  [[ -n $folder && $(realpath "$folder") != /usr/* ]] || return 0
  mkdir /run/cluster/plugin-{upper,work}
  mount -t overlay overlay "$folder" \
    -o "lowerdir=$folder,upperdir=/run/cluster/plugin-upper,workdir=/run/cluster/plugin-work"
}

# Where a Torque built for cgroups finds the controllers, which saves it from needing lssubsys.
torque_cgroup_paths() {
  local name
  for name in cpu cpuacct cpuset memory devices; do
    echo "$name $(findmnt -nf -t cgroup -O "$name" -o TARGET)"
  done
}

cluster_configure() {
  local name n home
  for name in "${!PBS_@}"; do unset "$name"; done
  PATH=$TORQUE_PREFIX/bin:$TORQUE_PREFIX/sbin:$PATH
  # Debian's /etc/profile, which every job's login shell reads, replaces PATH.
  echo "PATH=$TORQUE_PREFIX/bin:\$PATH" >/etc/profile.d/torque.sh
  torque_shield_plugin
  rm -rf $torque_home
  for n in $(node_numbers); do
    home=/run/cluster/node$n$torque_home
    mkdir -p "$home"/{aux,mom_logs,mom_priv/jobs,spool,undelivered,checkpoint}
    chmod 1777 "$home"/{spool,undelivered,checkpoint}
    chmod 751 "$home"/mom_priv{,/jobs}
    echo node1 >"$home/server_name"
    echo "PATH=$TORQUE_PREFIX/bin:/usr/bin:/bin" >"$home/pbs_environment"
    # shellcheck disable=SC2016 # MoM's directives start with $
    printf '%s\n' '$pbsserver node1' '$usecp *:/ /' '$check_poll_time 2' '$status_update_time 2' \
      "${CLUSTER_TORQUE_MOM_CONFIG:-}" >"$home/mom_priv/config"
    if torque_was_built_with --enable-cgroups; then torque_cgroup_paths >"$home/trq-cgroup-paths"; fi
  done

  home=/run/cluster/node1$torque_home
  mkdir -p "$home"/{server_logs,sched_logs,job_logs,sched_priv/accounting}
  mkdir -p "$home"/server_priv/{jobs,queues,acl_svr,acl_hosts,acl_users,acl_groups} \
    "$home"/server_priv/{accounting,arrays,credentials,disallowed_types,hostlist,node_usage,bad_job_state}
  printf '%s\n' 'sort_by: no_sort ALL' 'help_starving_jobs: false ALL' >"$home/sched_priv/sched_config"
  touch "$home"/sched_priv/{resource_group,holidays,dedicated_time}
}

torque_answers() { qmgr -c 'list server' >/dev/null 2>&1; }

cluster_start_controller() {
  local n
  # Each trqauthd has its socket in /tmp, which the nodes share; one serves them all.
  cluster_spawn trqauthd on-node 1 trqauthd -F
  wait_until 60 test -S /tmp/trqauthd-unix
  # With -n it gives a MoM the list of nodes when asked, and not up to ten seconds later.
  cluster_spawn server on-node 1 pbs_server -F -f -n -t create
  wait_until 120 on-node 1 cluster-call torque_answers
  cluster_spawn sched on-node 1 pbs_sched
  {
    echo 'create queue batch queue_type=execution,enabled=true,started=true'
    echo 'set server default_queue=batch,keep_completed=3600,mail_domain=never'
    echo 'set server query_other_jobs=true,job_stat_rate=5,disable_server_id_check=true'
    for n in $(node_numbers); do echo "create node node$n np=${CLUSTER_TORQUE_CPUS:-16}"; done
    echo 'set server scheduler_iteration=1,scheduling=true'
  } | on-node 1 qmgr -a
}

cluster_node_daemon() { exec pbs_mom -F "${@:2}"; }

cluster_is_ready() { [[ $(on-node 1 pbsnodes -a | grep -c '^ *state = free') == "$CLUSTER_NODES" ]]; }

cluster_node_log() { echo "/run/cluster/node$1$torque_home/mom_logs/$(date +%Y%m%d)"; }

torque_mom_answers() { on-node "$1" momctl -h "node$1" -q loglevel >/dev/null 2>&1; }

# torque_restart_mom N [SIGNAL]
torque_restart_mom() {
  node-daemon stop "$@"
  node-daemon start "$1"
  wait_until 120 torque_mom_answers "$1"
}

# pbs_mom takes up the starter and the plug-in when it starts.
cluster_enable() {
  local n
  for n in $(node_numbers); do
    on-node "$n" cputally setup torque
    torque_restart_mom "$n"
  done
  wait_until 120 cluster_is_ready
}
