# shellcheck shell=bash
# Faults that do not depend on the scheduler. inject_fault NAME [NODE] causes one, and heal_faults,
# which belongs in teardown, undoes all. Faults in the library and the configuration reach every
# node; the others reach NODE (1).

undo_list=/run/cluster/undo
site_config=/etc/cputally/cputally.yaml

inject_fault() {
  local node=${2:-1}
  "fault_${1//-/_}"
}

# on_heal COMMAND...: what heal_faults runs, latest first.
on_heal() { echo "${*@Q}" >>$undo_list; }

heal_faults() {
  [[ -f $undo_list ]] || return 0
  local commands
  commands=$(tac $undo_list)
  rm $undo_list
  bash -ec "$commands"
}

# set_aside PATH: the path is missing until healed, when it is again what it was.
set_aside() {
  local kept
  if [[ -e $1 || -L $1 ]]; then
    kept=$(mktemp -u "$1.XXXXXX")
    mv "$1" "$kept"
    on_heal mv "$kept" "$1"
  fi
  on_heal rm -rf "$1"
}

# mount_on_node ARGUMENT... TARGET
mount_on_node() {
  on-node "${node:-1}" mount "$@"
  on_heal on-node "${node:-1}" umount --lazy "${@: -1}"
}

# configure_cputally <TEXT: this configuration, until healed.
configure_cputally() {
  mkdir -p "${site_config%/*}"
  set_aside $site_config
  cat >$site_config
}

# break_program PATH missing|crashing|hanging|failing
break_program() {
  local -A body=([crashing]='kill -SEGV $$' [hanging]='exec sleep 900' [failing]='exit 1')
  set_aside "$1"
  [[ $2 == missing ]] || printf '#!/bin/sh\n%s\n' "${body[$2]}" | install -m 755 /dev/stdin "$1"
}

installed_library() { find /run/cluster/upper/usr -name libcputally.so.1 -printf '/usr/%P\n'; }

replace_library() {
  local library
  library=$(installed_library)
  set_aside "$library"
  cp "$CPUTALLY_BUILD/lib/standins/$1.so" "$library"
}

# The library. ldconfig has not run, so its soname's link is the only way to it.
fault_library_missing() { set_aside "$(installed_library)"; }
fault_library_wrong_abi() { replace_library wrong-abi; }
fault_library_throwing() { replace_library throwing; }
fault_library_crashing() { replace_library crashing; }
fault_library_hanging() { replace_library hanging; }

# The configuration. Root reads any file, so the unreadable one is a directory.
fault_config_unreadable() { configure_cputally </dev/null && rm $site_config && mkdir $site_config; }
fault_config_fifo() { configure_cputally </dev/null && rm $site_config && mkfifo $site_config; }
fault_config_malformed() { configure_cputally <<<'hierarchy: [auto'; }
fault_config_unknown_key() { configure_cputally <<<'intervall: 60'; }
fault_config_enormous() { configure_cputally </dev/null && truncate -s 4G $site_config; }
fault_config_alias_bomb() {
  awk 'BEGIN { print "hosts:\n- &a0 [x, x]"
               for (i = 1; i < 60; i++) printf "- &a%d [*a%d, *a%d]\n", i, i - 1, i - 1 }' |
    configure_cputally
}

# Cgroups.
node_cgroup_mounts() { on-node "$node" findmnt -nl -t cgroup,cgroup2 -o TARGET; }

fault_cgroups_unmounted() {
  on-node "$node" umount --recursive --lazy /sys/fs/cgroup
  on_heal on-node "$node" cluster-call mount_cgroup_view
}

fault_cgroups_read_only() {
  local mount
  for mount in $(node_cgroup_mounts); do
    # With bind, only this node's mount changes, and not the hierarchy that the host shares.
    on-node "$node" mount -o remount,bind,ro "$mount"
    on_heal on-node "$node" mount -o remount,bind,rw "$mount"
  done
}

fault_cgroup_mkdir_refused() {
  local limit=/run/cluster/cgroups/v2/node$node/daemon/cgroup.max.descendants
  nsenter --target 1 --mount sh -c "echo 0 >$limit"
  on_heal nsenter --target 1 --mount sh -c "echo max >$limit"
}

# State and journal.
fill_disk() {
  mount_on_node -t tmpfs -o size=4k,mode=755 tmpfs "$1"
  on-node "$node" fallocate -l 4k "$1/filler"
}

fault_state_full() { fill_disk /run/cputally; }
fault_state_read_only() { mount_on_node -t tmpfs -o ro,mode=755 tmpfs /run/cputally; }
fault_journal_full() { fill_disk /var/log/cputally; }
fault_journal_read_only() { mount_on_node -t tmpfs -o ro,mode=755 tmpfs /var/log/cputally; }

fault_journal_fifo() {
  mount_on_node -t tmpfs -o mode=755 tmpfs /var/log/cputally
  on-node "$node" mkfifo -m 600 /var/log/cputally/journal.jsonl
}

# Its lock is never released, as when an NFS server has gone.
fault_journal_hanging() {
  local held=/run/cluster/stuck$node.held
  mount_on_node -t tmpfs -o mode=755 tmpfs /var/log/cputally
  cluster-call cluster_spawn "stuck$node" on-node "$node" flock --no-fork \
    /var/log/cputally/journal.jsonl sh -c ": >$held; exec sleep 900"
  on_heal kill "$(<"/run/cluster/stuck$node.pid")"
  wait_until 30 test -e "$held" && rm "$held"
}

# Faults for the middle of a job, such as while the workload "halves" waits. They reach every job
# on the node, and need no healing.
state_files() { find "/run/cluster/node$node/run/cputally" -type f -size +0; }

fault_state_corrupt() {
  local file
  [[ -n $(state_files) ]] || return
  state_files | while read -r file; do head -c 300 /dev/urandom >"$file"; done
}

# edit_state SED_SCRIPT
edit_state() { [[ -n $(state_files) ]] && state_files | xargs -d '\n' sed -i "$1"; }
fault_state_newer() { edit_state 's/"version":1/"version":2/'; }
fault_state_from_another_boot() { edit_state 's/"boot":"/&earlier-/'; }

fault_state_lost() { [[ -n $(state_files) ]] && state_files | xargs -d '\n' rm; }

# Moves the processes out of each cgroup of ours, and removes it.
fault_cgroup_removed() {
  # shellcheck disable=SC2016
  on-node "$node" bash -ec 'find /sys/fs/cgroup -depth -type d -path "*/cputally/*" | grep . |
    while read -r group; do
      for pid in $(<"$group/cgroup.procs"); do echo "$pid" >"${group%%/cputally/*}/cgroup.procs"; done
      rmdir "$group"
    done; exit "${PIPESTATUS[1]}"'
}

# Only v1 can be reset, so this needs "hierarchy: v1".
fault_counter_reset() {
  # shellcheck disable=SC2016
  on-node "$node" bash -ec 'find /sys/fs/cgroup -path "*/cputally/*/cpuacct.usage" | grep . |
    while read -r file; do echo 0 >"$file"; done; exit "${PIPESTATUS[1]}"'
}

# cover_counters TEXT: later opens of the counters of our cgroups read TEXT.
cover_counters() {
  local file files
  printf %s "$1" >/run/cluster/false-counter
  files=$(on-node "$node" find /sys/fs/cgroup -path '*/cputally/*/*' \
    \( -name cpu.stat -o -name cpuacct.usage \) | grep .) || return
  for file in $files; do
    on-node "$node" mount --bind /run/cluster/false-counter "$file"
    on_heal sh -c "on-node $node umount --lazy $file 2>/dev/null || true"
  done
}

fault_counter_empty() { cover_counters ''; }
fault_counter_cut_short() { cover_counters $'usage_usec 12345678\nuser_usec 12'; }
