# machines: | v2
# A real slurmd as a service of the guest's systemd. The tests stand outside the cluster, whose PID
# namespace systemd cannot be reached from.

load guest

setup_file() {
  mkdir -m 777 /run/service /var/tmp/service && cd /var/tmp/service || return
  # shellcheck disable=SC2016
  CLUSTER_SLURM_CGROUP_CONF=CgroupPlugin=cgroup/v1 "$CPUTALLY_SOURCE/scripts/cluster" slurm --root \
    --cgroups machine -- bash -c 'node-daemon stop 1; export -p >environment; : >up
      until [[ -e done ]]; do sleep 1; done' >/run/service/log 2>&1 3>&- &
  wait_until 120 test -e up
  cat >/run/service/inside <<END
#!/bin/bash
exec nsenter --target $(pgrep -of lib/cluster/init --parent "$(pgrep -x unshare)") --mount --net --uts --ipc --pid \\
  bash -c 'cd $PWD; . ./environment; . "\$CPUTALLY_SOURCE/tests/scheduler/slurm/slurm.bash"; "\$@"' - "\$@"
END
  chmod +x /run/service/inside
}

teardown_file() { touch /var/tmp/service/done && wait; }

setup() { cd /var/tmp/service || return; }

teardown() { systemctl stop slurmd; }

inside() { /run/service/inside "$@"; }

# survives_reload_and_restart JOB SETTING
survives_reload_and_restart() {
  local group=/sys/fs/cgroup/system.slice/slurmd.service before
  printf '%s\n' '[Service]' Type=oneshot RemainAfterExit=yes KillMode=process MemoryMax=500M "$2" \
    'ExecStart=/run/service/inside node-daemon start 1' \
    'ExecStop=/run/service/inside node-daemon stop 1' >/run/systemd/system/slurmd.service
  systemctl daemon-reload
  systemctl start slurmd
  inside submit "$1" 'burn halves 0.3 0.9; echo end'
  wait_until 120 is_ready "$1.ledger"
  before=$(cat "$group/cputally/slurm-$(<"$1.id")"/*/*/cgroup.procs)
  systemctl daemon-reload
  systemctl restart slurmd
  assert_equal "$(cat "$group/cputally/slurm-$(<"$1.id")"/*/*/cgroup.procs)" "$before"
  assert_equal "$(wc -l <<<"$before") $(<$group/memory.max)" "2 $((500 << 20))"
  touch "$1.ledger.go"
  inside assert_exact "$1"
  inside assert_journal_matches_ledger "$(<"$1.id")" "$1.ledger" 1
}

@test "a Slurm job stays beneath slurmd.service across daemon-reload and a restart, without Delegate" {
  survives_reload_and_restart plain Delegate=no
}

@test "a Slurm job stays beneath slurmd.service across daemon-reload and a restart, with Delegate=yes" {
  survives_reload_and_restart delegated Delegate=yes
}
