# shellcheck shell=bash
# Nodes: each is a set of namespaces, kept alive by a sleeping process. Sourced inside the cluster,
# this also loads the scheduler's file.

# shellcheck source=scripts/lib/cluster/cgroups.sh
. /run/cluster/scripts/lib/cluster/cgroups.sh

# Directories of which each node has its own. A scheduler's file may add to them.
CLUSTER_NODE_DIRECTORIES=(/run/cputally /var/log/cputally)

node_numbers() { seq "$CLUSTER_NODES"; }
node_address() { echo "10.77.0.$1"; }

# cluster_spawn NAME COMMAND...: starts a daemon that stays in the foreground, with its output in
# /run/cluster/log/NAME.log and its pid in /run/cluster/NAME.pid.
cluster_spawn() {
  local name=$1
  shift
  rm -f "/run/cluster/$name.pid"
  # bats waits for whoever holds its descriptors, so only the standard three are passed on.
  # shellcheck disable=SC2016
  setsid --fork env -C / bash -c '
    for fd in /proc/$$/fd/*; do fd=${fd##*/}; ((fd < 3)) || exec {fd}>&-; done
    echo $$ >"$0"; exec "$@"' "/run/cluster/$name.pid" "$@" \
    </dev/null >>"/run/cluster/log/$name.log" 2>&1
  wait_until 30 test -s "/run/cluster/$name.pid"
}

is_listening() { [[ -n $(ss -Hltn "sport = $1") ]]; }

holds_while_alive() {
  if is_gone "$(<"/run/cluster/$1.pid")"; then die "$1 has exited"; fi
  "${@:2}"
}

# cluster_await NAME COMMAND...: waits for COMMAND to succeed, but not if daemon NAME has exited.
cluster_await() { wait_until 120 holds_while_alive "$@"; }

# What a scheduler's file may redefine.
cluster_configure() { :; }
cluster_start_controller() { :; }
cluster_enable() { on-node 1 cputally setup "$CLUSTER_SCHEDULER"; }
cluster_node_log() { echo "/run/cluster/log/node$1.log"; }

make_network() {
  local n
  hostname node1
  ip link set lo up
  ip address add "$(node_address 1)/32" dev lo
  ((CLUSTER_NODES == 1)) || echo 1 >/proc/sys/net/ipv4/ip_forward
  for n in $(node_numbers); do echo "$(node_address "$n") node$n"; done >/etc/hosts
  echo '127.0.0.1 localhost' >>/etc/hosts
  sed -i 's/^hosts:.*/hosts: files/' /etc/nsswitch.conf
}

# Node 1 shares the controller's network, and routes between the others.
connect_node() {
  local n=$1 holder=$2 first address
  first=$(node_address 1) address=$(node_address "$n")
  ip -batch - <<EOF
link add node$n type veth peer name eth0 netns $holder
address add $first peer $address dev node$n
link set node$n up
EOF
  nsenter --target "$holder" --net ip -batch - <<EOF
link set lo up
address add $address peer $first dev eth0
link set eth0 up
route add default via $first
EOF
}

# Runs in the node's new namespaces.
hold_node() {
  local directory
  hostname "node$1"
  mount_node_cgroups
  for directory in "${CLUSTER_NODE_DIRECTORIES[@]}"; do
    mkdir -p "$directory" "/run/cluster/node$1$directory"
    mount --bind "/run/cluster/node$1$directory" "$directory"
  done
  : >"/run/cluster/node$1/ready"
  exec sleep infinity
}

unshare_node() {
  local kinds=(--mount --uts)
  (($1 == 1)) || kinds+=(--net)
  [[ $CLUSTER_CGROUPS == machine ]] || kinds+=(--cgroup)
  join_cgroup "node$1"
  exec unshare "${kinds[@]}" cluster-call hold_node "$1"
}

make_node() {
  cluster_spawn "holder$1" cluster-call unshare_node "$1"
  cluster_await "holder$1" test -e "/run/cluster/node$1/ready"
  (($1 == 1)) || connect_node "$1" "$(<"/run/cluster/holder$1.pid")"
}

# shellcheck source=/dev/null
. "/run/cluster/scripts/clusters/$CLUSTER_SCHEDULER.sh"
