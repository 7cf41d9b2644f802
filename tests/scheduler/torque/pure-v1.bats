#!/usr/bin/env bats
# cluster: --nodes 1 --cgroups v1
# A node that mounts no cgroup2.

load torque

setup() {
  need_plugin
  enter_job_directory
}

teardown() { heal_faults; }

# measure NAME: a job with a TM task, each of which also writes down its cgroups.
measure() {
  submit "$1" <<EOF
cputally-workload $PWD/$1 unwaited 0.1 0.3
pbsdsh sh -c 'cat /proc/self/cgroup >$PWD/$1.cgroup; exec cputally-workload $PWD/$1 plain 0.1 0.4'
EOF
  assert_recorded "$1" 15
}

@test "on pure v1, a job and its TM task are measured in a cpuacct group" {
  configure_cputally <<<'hierarchy: v1'
  measure legacy
  grep cputally legacy.cgroup | grep -q cpuacct
}

# The default where cpuacct is mounted with cpu, as on RHEL 8.
@test "on pure v1, they are measured in a v2 group that no mount shows" {
  configure_cputally <<<'hierarchy: v2'
  measure unified
  assert_equal "$(grep cputally unified.cgroup | cut -d : -f 1)" 0
  assert_equal "$(findmnt -n -t cgroup2)" ''
}
