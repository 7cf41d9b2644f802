#!/usr/bin/env bats
# cluster: CLUSTER_HTCONDOR_NO_CGROUPS=node2 --nodes 2 --cgroups v2
# cputally report on the schedd's history.

load pool
load ../../support/report

setup() { enter_job_directory; }

setup_file() {
  enter_job_directory
  submit once node2 'burn unwaited 0.7 0.1'
  await_record once
}

@test "with no file it asks condor_history, and prefers our figure" {
  assert_reported "$(id_of once)" once 1
}

@test "the history file and every long form of condor_history give the same" {
  assert_reported "$(id_of once)" once 1 "$(condor_config_val HISTORY)"
  for form in -long -json -jsonl; do
    condor_history $form >listing
    assert_reported "$(id_of once)" once 1 listing
  done
}
