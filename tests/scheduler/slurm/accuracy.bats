#!/usr/bin/env bats
# mostly waits
# sacct against the ledger.

load slurm

setup_file() {
  enter_job_directory
  run_workloads
}

@test "a plain job" { assert_exact plain; }
@test "a 0.3 s job" { assert_exact short; }
@test "threads" { assert_exact threads 15; }
@test "many short children" { assert_exact children; }
@test "children of a parent that ignores SIGCHLD" { assert_exact unwaited; }
@test "a detached daemon" { assert_exact daemon; }
@test "a process left running at the end" { assert_exact leftover; }
@test "srun tasks that exit early" { assert_exact early; }

@test "a cancelled job" {
  assert_exact cancelled
  [[ $(account_of cancelled State -X) == CANCELLED* ]]
}

@test "two nodes are summed, and each journals its own share" {
  assert_exact nodes
  assert_journal_matches_ledger "$(id_of nodes)" nodes.ledger 3
  assert_equal "$(journal_lines "$(id_of nodes)" 2 | jq -r .step)" 0
}

@test "TotalCPU, AveCPU and TRESUsageInTot agree with the corrected parts" {
  await_job unwaited
  IFS='|' read -r total average resources < <(
    account_of unwaited TotalCPU,AveCPU,TRESUsageInTot | tail -n 1
  )
  assert_that "($(sum_times <<<"$total" | cut -d' ' -f1) - $(recorded_total unwaited)) ^ 2 < 0.003 ^ 2"
  [[ $average == 00:00:01 || $average == 00:01.* ]]
  [[ $resources == cpu=00:00:01* ]]
}

@test "the journal names the job's owner and keeps Slurm's own figure beside ours" {
  await_job unwaited
  journal_lines "$(id_of unwaited)" | jq -e --arg user "$CLUSTER_USER" '
    .user == $user and .group == $user and .step == "batch" and .cores == 1 and .recorded and
    .scheduler_total_seconds < .total_seconds / 2'
}

@test "a job killed at its time limit" {
  assert_exact timeout
  assert_equal "$(account_of timeout State -X)" TIMEOUT
}
