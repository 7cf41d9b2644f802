# shellcheck shell=bash
# A cluster's own cgroup subtrees, in v2 and in v1's cpuacct, and each node's view of its part.

own_cgroups=()

# cgroup_of CONTROLLERS MOUNT: this process's directory in that hierarchy.
cgroup_of() {
  local path
  path=$(awk -F: -v controllers="$1" '$2 == controllers { sub(/^[^:]*:[^:]*:/, ""); print }' \
    /proc/self/cgroup)
  # A container may show its own cgroup as the mount's root, yet name it by the host's path.
  if [[ -d $2$path ]]; then echo "$2${path%/}"; else echo "$2"; fi
}

remove_cgroup_tree() { [[ ! -d $1 ]] || find "$1" -depth -type d -delete 2>/dev/null; }

# make_subtree PARENT VARIABLE. A running cluster holds a lock on its subtree, so one that is
# unlocked and not brand new belongs to a script that was killed outright.
make_subtree() {
  local old tree
  for old in "$1"/cluster-test.*; do
    if [[ -d $old ]] && ((EPOCHSECONDS - $(cut -d. -f2 <<<"${old##*/}") > 60)); then
      # shellcheck disable=SC2094 # the descriptor is only a lock
      (flock --nonblock 9 && remove_cgroup_tree "$old") 2>/dev/null 9<"$old" || true
    fi
  done
  tree=$1/cluster-test.$EPOCHSECONDS.$$
  mkdir -m 755 "$tree" || die "cannot make a cgroup in $1. In a container, run it privileged."
  own_cgroups+=("$tree")
  exec {cgroup_lock}<"$tree"
  flock "$cgroup_lock"
  export "$2=$tree"
}

# On the host.
make_cluster_cgroups() {
  local v1='' v2
  export CLUSTER_V1='' CLUSTER_V2='' CLUSTER_V1_CONTROLLERS
  exec {cgroup_lock}</dev/null
  [[ $CLUSTER_CGROUPS != machine ]] || return 0
  v2=$(findmnt -nf -t cgroup2 -o TARGET) || true
  # A hierarchy that also holds the memory controller is never ours to touch.
  CLUSTER_V1_CONTROLLERS=$(awk -F: '$2 ~ /cpuacct/ && $2 !~ /memory/ { print $2 }' /proc/self/cgroup)
  [[ -z $CLUSTER_V1_CONTROLLERS ]] || v1=$(findmnt -nf -t cgroup -O cpuacct -o TARGET) || true
  case $CLUSTER_CGROUPS:${v1:+v1}${v2:+v2} in
    auto:v1v2) CLUSTER_CGROUPS=hybrid ;;
    auto:v?) CLUSTER_CGROUPS=${v1:+v1}${v2:+v2} ;;
    hybrid:v1v2 | v1:v1* | v2:*v2) ;;
    *) cannot_run "this machine's cgroups cannot give the view \"$CLUSTER_CGROUPS\"" ;;
  esac
  [[ -z $v2 ]] || make_subtree "$(cgroup_of '' "$v2")" CLUSTER_V2
  [[ -z $v1 ]] || make_subtree "$(cgroup_of "$CLUSTER_V1_CONTROLLERS" "$v1")" CLUSTER_V1
}

# On the host. Processes take a moment to leave their cgroups after their namespace has died.
remove_cluster_cgroups() {
  local tree
  for tree in "${own_cgroups[@]}"; do wait_until 30 remove_cgroup_tree "$tree" || true; done
}

# In the cluster: keeps its subtrees within reach, and takes every other cgroup out of sight.
hide_host_cgroups() {
  mkdir -m 700 /run/cluster/cgroups
  [[ $CLUSTER_CGROUPS != machine ]] || return 0
  [[ -z $CLUSTER_V1 ]] || mount --bind --mkdir "$CLUSTER_V1" /run/cluster/cgroups/v1
  [[ -z $CLUSTER_V2 ]] || mount --bind --mkdir "$CLUSTER_V2" /run/cluster/cgroups/v2
  umount --recursive --lazy /sys/fs/cgroup
}

# join_cgroup PATH: moves this shell to PATH in each of the cluster's subtrees.
join_cgroup() {
  local tree
  for tree in /run/cluster/cgroups/v?; do
    [[ -d $tree ]] || continue
    [[ -d $tree/$1 ]] || mkdir -p "$tree/$1"
    echo 0 >"$tree/$1/cgroup.procs"
  done
}

# In a node's new mount and cgroup namespaces, where a fresh mount shows the node's part alone.
mount_node_cgroups() {
  [[ $CLUSTER_CGROUPS != machine ]] || return 0
  umount /run/cluster/cgroups/v?
  mount_cgroup_view
}

mount_cgroup_view() {
  local top=/sys/fs/cgroup controllers=$CLUSTER_V1_CONTROLLERS name
  if [[ $CLUSTER_CGROUPS == v2 ]]; then
    mount -t cgroup2 cgroup2 $top
    return
  fi
  mount -t tmpfs -o mode=755 tmpfs $top
  mount --mkdir -t cgroup -o "$controllers" cgroup "$top/$controllers"
  for name in ${controllers//,/ }; do [[ -e $top/$name ]] || ln -s "$controllers" "$top/$name"; done
  [[ $CLUSTER_CGROUPS == v1 ]] || mount --mkdir -t cgroup2 cgroup2 $top/unified
}
