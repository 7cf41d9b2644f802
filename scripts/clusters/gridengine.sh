# shellcheck shell=bash
# Son of Grid Engine from Debian's packages: a qmaster, and an execd on each node. It has the queues
# all.q and other.q (used once all.q is full), and the tightly integrated environment "spread".
#
#   CLUSTER_GRIDENGINE_CONF  lines for the global configuration, which replace ours of the same name

cluster_prepare() {
  cluster_add_packages "${CLUSTER_SUITE:-$(host_suite)}" gridengine-master gridengine-exec \
    gridengine-client
}

gridengine_conf() {
  cat <<EOF
${CLUSTER_GRIDENGINE_CONF:-}
load_report_time 00:00:01
login_shells none
mailer /bin/true
gid_range 100000-100999
reporting_params accounting=true reporting=false flush_time=00:00:15 accounting_flush_time=00:00:00
EOF
  grep -v -e '^#' -e ^conf_version /usr/share/gridengine/default-configuration
}

# Keeps the first line for each name.
first_settings() { awk 'NF && !seen[$1]++'; }

cluster_configure() {
  unset "${!SGE_@}"
  export SGE_ROOT=/var/lib/gridengine SGE_CELL=default SGE_QMASTER_PORT=6444 SGE_EXECD_PORT=6445
  local common=$SGE_ROOT/$SGE_CELL/common spool=/var/spool/gridengine
  local resources=/usr/share/gridengine/util/resources tools=/usr/lib/gridengine
  rm -rf "${SGE_ROOT:?}/$SGE_CELL" $spool /etc/default/gridengine
  cluster_add_user sgeadmin 59003
  mkdir -p "$common" $spool/{qmaster/job_scripts,execd,spooldb} /run/gridengine
  cp /usr/share/gridengine/default-bootstrap "$common/bootstrap"
  echo node1 >"$common/act_qmaster"
  gridengine_conf | first_settings >/run/cluster/global
  # Its database syncs every change, and nothing here has to last.
  mount -t tmpfs -o mode=755 tmpfs $spool/spooldb
  LD_LIBRARY_PATH=$tools $tools/spoolinit berkeleydb libspoolb $spool/spooldb init
  $tools/spooldefaults configuration /run/cluster/global
  $tools/spooldefaults complexes $resources/centry
  $tools/spooldefaults usersets $resources/usersets
  $tools/spooldefaults managers sgeadmin
  chown -R sgeadmin: "$SGE_ROOT/$SGE_CELL" $spool /run/gridengine
}

# gridengine_load OPTION <TEXT
gridengine_load() {
  first_settings >/run/cluster/qconf-input
  qconf "$1" /run/cluster/qconf-input &>>/run/cluster/log/qconf.log
}

# gridengine_add_queue NAME [LINE...]
gridengine_add_queue() {
  {
    printf '%s\n' "${@:2}" "qname $1" "hostlist $(node_numbers | sed 's/^/node/' | paste -sd ' ')" \
      'slots 16' 'load_thresholds NONE' 'pe_list spread' 'shell /bin/bash'
    SGE_SINGLE_LINE=1 qconf -sq
  } | gridengine_load -Aq
}

cluster_start_controller() {
  local n
  cluster_spawn qmaster env SGE_ND=1 sge_qmaster
  cluster_await qmaster is_listening "$SGE_QMASTER_PORT"
  cluster_await qmaster qconf -sh >/dev/null 2>&1
  for n in $(node_numbers); do
    qconf -as "node$n"
    ((n > 1)) || continue
    qconf -ah "node$n"
    # A daemon knows a job's processes by a group id, and these all see each other's processes.
    echo "gid_range $((100 + n))000-$((100 + n))999" >"/run/cluster/node$n/node$n"
    qconf -Aconf "/run/cluster/node$n/node$n"
  done &>>/run/cluster/log/qconf.log
  {
    printf '%s\n' 'schedule_interval 0:0:1' 'flush_submit_sec 1' 'job_load_adjustments NONE' \
      'queue_sort_method seqno' 'schedd_job_info true'
    SGE_SINGLE_LINE=1 qconf -ssconf
  } | gridengine_load -Msconf
  # shellcheck disable=SC2016 # Grid Engine's own keyword
  printf '%s\n' 'pe_name spread' 'slots 999' 'user_lists NONE' 'xuser_lists NONE' \
    'start_proc_args NONE' 'stop_proc_args NONE' 'allocation_rule $round_robin' \
    'control_slaves TRUE' 'job_is_first_task FALSE' 'urgency_slots min' \
    'accounting_summary FALSE' 'qsort_args NONE' | gridengine_load -Ap
  gridengine_add_queue all.q
  gridengine_add_queue other.q 'seq_no 1'
}

cluster_node_daemon() { SGE_ND=1 exec sge_execd "${@:2}"; }

cluster_is_ready() { (($(qstat -f -q all.q | awk '/^all\.q/ && NF == 5' | wc -l) == CLUSTER_NODES)); }

# A daemon that runs our sensor has the rest of its new configuration too.
gridengine_is_enabled() { (($(qhost -F cputally_1m_all.q | grep -c cputally_) == CLUSTER_NODES)); }

cluster_enable() {
  local n
  for n in $(node_numbers); do on-node "$n" cputally setup gridengine; done
  cluster_await node1 gridengine_is_enabled
}

cluster_node_log() { echo "/var/spool/gridengine/execd/node$1/messages"; }
