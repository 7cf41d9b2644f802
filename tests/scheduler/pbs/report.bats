#!/usr/bin/env bats
# cluster: 'CLUSTER_PBS_MOM_CONFIG=$min_check_poll 2' --nodes 2
# cputally report on the server's accounting log and the nodes' journals.

load pbs
load ../../support/report

setup() { enter_job_directory; }

setup_file() {
  enter_job_directory
  submit_tasks spread unwaited 0.5 0.1 -f -l select=1:host=node1+1:host=node2
  submit_workload array unwaited 0.1 0.3 -f -J 1-2
  await spread
  await array
}

@test "with no file it reads the accounting folder" {
  assert_reported "$(id_of spread)" spread.ledger 1
  assert_equal "$(ran "$(id_of spread)")" multi-node
}

@test "an array is its subjobs" { assert_reported "$(cut -d[ -f1 array.id)" array.ledger 2; }

@test "the journals agree, alone or beside the log" {
  local journals=("$(journal_of_node 1)" "$(journal_of_node 2)")
  assert_reported "$(id_of spread)" spread.ledger 1 "${journals[@]}"
  assert_reported "$(id_of spread)" spread.ledger 1 /var/spool/pbs/server_priv/accounting "${journals[@]}"
}

@test "a user who may not read the log is told so" {
  run as-user cputally report --local
  assert_equal "$status" 1
  [[ $output == *"run it as root"* ]]
}
