#!/usr/bin/env bats
# cputally report on the real sacct and the nodes' journals.

load slurm
load ../../support/report

setup_file() {
  enter_job_directory
  submit spread 'srun burn unwaited 0.5 0.1 || exit' --nodes 2
  submit array $'false && : | :\nburn unwaited 0.1 0.3' --array 1-2
  await_job spread
  await_job array
}

@test "with no file it asks sacct, and counts a job without its steps" {
  assert_reported "$(id_of spread)" spread.ledger 1
  assert_equal "$(ran "$(id_of spread)")" multi-node
}

@test "an array is its tasks" { assert_reported "$(id_of array)" array.ledger 2; }

@test "every column of sacct, in a file, gives the same" {
  sacct --allusers --parsable --format ALL >all
  assert_reported "$(id_of spread)" spread.ledger 1 all
}

@test "the journals agree, alone or beside sacct, and show what Slurm would have missed" {
  local journals=("$(journal_of_node 1)" "$(journal_of_node 2)")
  sacct --allusers --parsable2 --format ALL >all
  assert_reported "$(id_of spread)" spread.ledger 1 "${journals[@]}"
  assert_reported "$(id_of array)" array.ledger 2 all "${journals[@]}"
  cputally report "${journals[@]}" --findings | grep 'scheduler alone would have missed'
}
