#!/usr/bin/env bats
# cluster: --nodes 1 --cgroups v2
# A node that mounts cgroup2 alone.

load torque

@test "on pure v2, a job and its TM task are measured" {
  need_plugin
  enter_job_directory
  submit unified <<EOF
cputally-workload $PWD/unified unwaited 0.1 0.3
pbsdsh cputally-workload $PWD/unified plain 0.1 0.4
EOF
  assert_recorded unified 15
}
