#!/usr/bin/env bats
# cputally report on the server's accounting log and the nodes' journals.

load torque
load ../../support/report

setup() { enter_job_directory; }

setup_file() {
  enter_job_directory
  burn single unwaited 0.7 0.1
  submit spread -l nodes=node1+node2 <<<"pbsdsh cputally-workload $PWD/spread unwaited 0.1 0.5"
  await_end single
  await_end spread
}

@test "with no file it reads the accounting folder" {
  need_plugin
  assert_reported "$(id_of single)" single 1
}

@test "the first node's share is marked as a part, and the journals complete it" {
  need_plugin
  need_starter
  assert_equal "$(reported "$(id_of spread)" .partial_jobs)" 1
  # shellcheck disable=SC2154 # from torque.bash
  assert_reported "$(id_of spread)" spread 1 "$home/server_priv/accounting" \
    "$(journal_of_node 1)" "$(journal_of_node 2)"
}
