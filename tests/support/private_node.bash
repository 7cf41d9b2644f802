# shellcheck shell=bash
# For the commands that look at a node: plain trees that stand for /sys/fs/cgroup, and a private
# node with real cgroups in a subtree of its own.

support=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=scripts/lib/common.sh
. "$support/../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/cluster/cgroups.sh
. "$support/../../scripts/lib/cluster/cgroups.sh"
# shellcheck source=tests/support/cluster.bash
. "$support/cluster.bash"

PATH=$CPUTALLY_BUILD/bin:$PATH

# v2_group DIRECTORY USER_SECONDS SYSTEM_SECONDS, replaced in place as the kernel's files are.
v2_group() {
  mkdir -p "$1"
  printf 'usage_usec %d\nuser_usec %d\nsystem_usec %d\n' \
    $((($2 + $3) * 1000000)) $(($2 * 1000000)) $(($3 * 1000000)) >"$1/cpu.stat"
}

# v1_group DIRECTORY NANOSECONDS USER_TICKS SYSTEM_TICKS
v1_group() {
  mkdir -p "$1"
  echo "$2" >"$1/cpuacct.usage"
  printf 'user %s\nsystem %s\n' "$3" "$4" >"$1/cpuacct.stat"
}

# start_node VIEW (hybrid, v2 or v1): namespaces with an empty /run and /var/log, and only our
# subtree under /sys/fs/cgroup. Returns 77 where there can be none. End it with stop_node.
start_node() {
  local tree
  ((EUID == 0)) && unshare --mount true 2>/dev/null || return 77
  case $1 in
    hybrid | v1) grep -Eq '^[0-9]+:(cpu,)?cpuacct(,cpu)?:' /proc/self/cgroup || return 77 ;;&
    hybrid | v2) findmnt -t cgroup2 >/dev/null || return 77 ;;
  esac
  export CLUSTER_CGROUPS=$1
  make_cluster_cgroups
  for tree in "${own_cgroups[@]}"; do mkdir "$tree/login"; done
  (
    for tree in "${own_cgroups[@]}"; do echo 0 >"$tree/cgroup.procs"; done
    exec unshare --mount --cgroup --net --pid --kill-child --mount-proc \
      bash -ec ". '${BASH_SOURCE[0]}'; be_node"
  ) >/dev/null 3>&- &
  node_holder=$!
  wait_until 30 test -e "/proc/$node_holder/root/run/node-is-up"
}

be_node() {
  umount --recursive --lazy /sys/fs/cgroup
  mount_cgroup_view
  mount -t tmpfs -o mode=755 tmpfs /run
  mount -t tmpfs -o mode=755 tmpfs /var/log
  ip link set lo up
  # The build may lie where other users cannot go.
  install -D -t /run/bin "$CPUTALLY_BUILD"/bin/{cputally,cputally-workload}
  install -d -m 1777 /run/work
  touch /run/node-is-up
  exec sleep infinity
}

stop_node() {
  [[ -n ${node_holder:-} ]] || return 0
  kill -KILL "$node_holder"
  wait "$node_holder" 2>/dev/null || true
  remove_cluster_cgroups
  node_holder='' own_cgroups=()
}

# inside COMMAND...: as root on the node, in its cgroup /login.
inside() (
  local tree namespaces=/proc/$node_holder/ns
  for tree in "${own_cgroups[@]}"; do echo 0 >"$tree/login/cgroup.procs"; done
  exec nsenter --target "$node_holder" --mount --cgroup --net \
    --pid="$namespaces/pid_for_children" env -C /run/work PATH=/run/bin:/usr/sbin:/usr/bin:/sbin:/bin "$@"
)

# inside_as UID COMMAND...
inside_as() { inside setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}"; }

# start_job CGROUP UID COMMAND...: in the background, in that directory under /sys/fs/cgroup.
start_job() {
  inside mkdir -p "/sys/fs/cgroup/$1"
  # shellcheck disable=SC2016 # for the inner shell
  inside sh -c 'echo 0 >"$1/cgroup.procs"; uid=$2; shift 2
    setpriv --reuid "$uid" --regid "$uid" --clear-groups "$@" &' \
    sh "/sys/fs/cgroup/$1" "${@:2}" >/dev/null 2>&1 3>&-
}

# node_file PATH: the node's file, as seen from outside.
node_file() { echo "/proc/$node_holder/root$1"; }
