#!/usr/bin/env bats
# cluster: 'CLUSTER_PBS_MOM_CONFIG=$cputmult 2' --cgroups hybrid --stock --nodes 2
# Beside PBS's own cgroups hook, on nodes with a CPU factor. In order.

load pbs
load stock_hook

setup_file() {
  enter_job_directory
  printf '#!/bin/sh\necho epilogue\n' | install -m 755 /dev/stdin "$(mom_priv 1)/epilogue"
  enable_stock_hook
  enable_cputally
}

setup() { enter_job_directory; }

# assert_doubled NAME
assert_doubled() {
  await "$1"
  sed 'p; s/^/again/' "$1.ledger" >"$1.twice"
  assert_matches_ledger "$1.twice" "$(used "$1" cput_user)" "$(used "$1" cput_sys)"
  assert_equal "$(used "$1" cput_nodes) $(cput_seconds "$1")" '1 2'
}

@test "where it covers every host, we add no launch hook" {
  assert_equal "$(qmgr -c 'list hook' | awk '/^Hook/ { print $2 }' | sort | xargs)" 'cputally pbs_cgroups'
}

@test "its cgroups are read, and the parts add up to its cput, which ignores the factor" {
  submit_tasks shared daemon 0.2 1 -lselect=2 -lplace=scatter
  assert_exact shared 2
  assert_equal "$(cgroups_of_ours 1)$(cgroups_of_ours 2)$(our_lines shared 1)$(our_lines shared 2)" ''
  assert_journal_matches_ledger "$(id_of shared)" shared.ledger 2
}

@test "the epilogue script that it had silenced stays silent" {
  submit silent "$(on 1)" -- /bin/echo job
  await silent
  assert_equal "$(cat silent.out)" job
}

@test "once it excludes a host, jobs there keep PBS's figures until setup is run again" {
  enable_stock_hook node2
  submit_workload unseen plain 0.2 0 "$(on 2)"
  assert_no_split unseen
  [[ $(our_lines unseen 2) == *'not measured'* ]]
  run cputally doctor
  [[ $status == 1 && $output == *cputally_launch* ]]
}

@test "on the excluded host, our cgroup and MoM's factor apply" {
  enable_cputally
  submit_workload excluded unwaited 0.9 0.1 "$(on 2)"
  assert_doubled excluded
}

@test "on the other host, its launch hook is not charged to the job" {
  submit_workload covered plain 0.1 0.5 "$(on 1)"
  assert_exact covered
  assert_equal "$(cgroups_of_ours 1)" ''
}

@test "once it is switched off, the epilogue script runs again" {
  qmgr -c 'set hook pbs_cgroups enabled=false'
  await_hooks
  submit heard "$(on 1)" -- /bin/echo job
  await heard
  assert_equal "$(xargs <heard.out)" 'job epilogue'
}
