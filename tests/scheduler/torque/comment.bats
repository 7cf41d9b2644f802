#!/usr/bin/env bats
# A Torque that was built without --with-resource-plugin.

load torque

setup() {
  ! has_plugin || skip "this Torque was built with --with-resource-plugin"
  enter_job_directory
}

@test "the figure reaches the journal, and the comment on a node that may set it" {
  submit tasks <<<"cputally-workload $PWD/tasks unwaited 0.2 0.5; pbsdsh cputally-workload $PWD/tasks plain 0.1 0"
  await_end tasks
  assert_journal_matches_ledger "$(id_of tasks)" tasks 1
  [[ $(attribute tasks comment) =~ ^cput_user=([0-9.]+)\ cput_sys=([0-9.]+)\ cput_nodes=1$ ]]
  assert_matches_ledger tasks "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
}

@test "a node that may not set the comment still journals, and the job is not disturbed" {
  submit far -l nodes=node2 <<<"cputally-workload $PWD/far plain 0.3 0.05; echo done"
  assert_output far 'done'
  assert_journal_matches_ledger "$(id_of far)" far 1
  [[ $(attribute far comment) != *cput_user* ]]
}

@test "a two-node job's comment says that it is one node's share" {
  submit pair -l nodes=node1+node2 <<<"pbsdsh cputally-workload $PWD/pair plain 0.3 0.05"
  await_end pair
  assert_journal_matches_ledger "$(id_of pair)" pair 2
  [[ $(attribute pair comment) == *cput_scope=first_node_only ]]
}
