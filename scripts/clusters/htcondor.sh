# shellcheck shell=bash
# HTCondor from Debian 13's packages, or from testing's with --suite forky: a central manager that
# also takes submissions, and a partitionable slot on each node.
#
# HTCondor makes cgroups for its jobs only with --cgroups v2. On v1 it wants the memory and freezer
# hierarchies, which a throwaway cluster is never shown.
#
#   CLUSTER_HTCONDOR_CONF        lines of configuration, read after ours
#   CLUSTER_HTCONDOR_NO_CGROUPS  the name of a node on which BASE_CGROUP is empty

cluster_prepare() { cluster_add_packages "${CLUSTER_SUITE:-trixie}" condor openssh-{client,server}; }

htcondor_conf() {
  cat <<'EOF'
CONDOR_HOST = node1
UID_DOMAIN = throwaway
TRUST_UID_DOMAIN = true
FILESYSTEM_DOMAIN = throwaway
NETWORK_INTERFACE = 10.77.0.*
ENABLE_IPV6 = false
USE_SHARED_PORT = false

# Nothing of the host's is tuned, and nothing is reported or mailed to anyone.
ENABLE_KERNEL_TUNING = false
DISCARD_SESSION_KEYRING_ON_STARTUP = false
CONDOR_DEVELOPERS = NONE
CONDOR_DEVELOPERS_COLLECTOR = NONE
MAIL = /bin/true

# The nodes share /tmp, so each can prove who it is by a file there.
SEC_DEFAULT_AUTHENTICATION = REQUIRED
SEC_DEFAULT_AUTHENTICATION_METHODS = FS
SEC_USE_FAMILY_SESSION = false
ALLOW_READ = *
ALLOW_WRITE = *
ALLOW_DAEMON = condor@*, root@*
ALLOW_NEGOTIATOR = $(ALLOW_DAEMON)
ALLOW_ADMINISTRATOR = $(ALLOW_DAEMON)

# Each node's daemons have these to themselves.
LOCAL_DIR = /run/cluster/condor/$(HOSTNAME)$(THROWAWAY_ROLE)
RUN = $(LOCAL_DIR)/run
LOG = $(LOCAL_DIR)/log
LOCK = $(LOCAL_DIR)/lock
SPOOL = /var/spool/condor
EXECUTE = /var/lib/condor/execute
SCHEDD_ADDRESS_FILE = $(SPOOL)/.schedd_address
SCHEDD_DAEMON_AD_FILE = $(SPOOL)/.schedd_classad
DAEMON_LIST = MASTER STARTD

NUM_CPUS = 16
MEMORY = 16384
RESERVED_DISK = 0
RUNBENCHMARKS = false
use FEATURE : PartitionableSlot(1)
JOB_DEFAULT_REQUESTDISK = 1024
JOB_DEFAULT_REQUESTMEMORY = 128
# The working directory may be beneath /tmp, and jobs are to see it.
MOUNT_UNDER_SCRATCH =
# The others take a second to probe. With no plugin at all, the starter of 23.9.6 crashes.
FILETRANSFER_PLUGINS = $(LIBEXEC)/data_plugin
JAVA =

NEGOTIATOR_INTERVAL = 2
NEGOTIATOR_CYCLE_DELAY = 1
NEGOTIATOR_MIN_INTERVAL = 1
SCHEDD_MIN_INTERVAL = 1
SCHEDD_INTERVAL = 5
UPDATE_INTERVAL = 5
STARTER_INITIAL_UPDATE_INTERVAL = 2
STARTER_UPDATE_INTERVAL = 3
PERIODIC_EXPR_INTERVAL = 3
SHADOW_QUEUE_UPDATE_INTERVAL = 3

include ifexist : /etc/condor/$(HOSTNAME).conf
EOF
}

cluster_configure() {
  unset CONDOR_CONFIG "${!_CONDOR_@}" "${!_condor_@}"
  cluster_add_user condor 59010
  local place
  rm -rf /etc/condor/config.d /etc/condor/condor_config.local /var/spool/condor
  mkdir -p /etc/condor/config.d
  htcondor_conf >/etc/condor/config.d/10-throwaway.conf
  echo "${CLUSTER_HTCONDOR_CONF:-}" >/etc/condor/config.d/20-site.conf
  [[ -z ${CLUSTER_HTCONDOR_NO_CGROUPS:-} ]] ||
    echo 'BASE_CGROUP =' >"/etc/condor/$CLUSTER_HTCONDOR_NO_CGROUPS.conf"
  install -d -o condor -g condor /var/spool/condor
  for place in node1-manager $(seq -f 'node%g' "$CLUSTER_NODES"); do
    install -d -o condor -g condor "/run/cluster/condor/$place"/{,run,log,lock}
  done
}

CLUSTER_NODE_DIRECTORIES+=(/var/lib/condor/execute)

cluster_start_controller() {
  cluster_spawn manager env _CONDOR_THROWAWAY_ROLE=-manager \
    _CONDOR_DAEMON_LIST='MASTER COLLECTOR NEGOTIATOR SCHEDD' condor_master -f
  cluster_await manager is_listening 9618
}

cluster_node_daemon() {
  ln -sf "$(cluster_node_log "$1")" "/run/cluster/log/node$1.startd.log"
  chown condor: /var/lib/condor/execute
  exec condor_master -f "${@:2}"
}

htcondor_counts() { (($(condor_status "${@:2}" -af Name 2>/dev/null | wc -l) >= $1)); }

cluster_is_ready() { htcondor_counts "$CLUSTER_NODES" -startd && htcondor_counts 1 -schedd; }

cluster_node_log() { echo "/run/cluster/condor/node$1/log/StartLog"; }

# The nodes share /etc, so the others need only read it again. Only then do they run the sensor.
cluster_enable() {
  local n
  on-node 1 cputally setup htcondor
  for n in $(seq 2 "$CLUSTER_NODES"); do on-node "$n" condor_reconfig >/dev/null; done
  wait_until 60 htcondor_counts "$CLUSTER_NODES" -constraint CpuTallyLoadTime
}
