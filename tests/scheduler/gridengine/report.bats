#!/usr/bin/env bats
# cputally report on the cell's accounting file, qacct and the nodes' journals.

load gridengine
load ../../support/report

# No ledger has the time that starting each task takes.
export CPUTALLY_SLACK=${CPUTALLY_SLACK:-0.2}

setup() { enter_job_directory; }

setup_file() {
  enter_job_directory
  submit_workload array unwaited 0.1 0.3 -t 1-2
  submit spread -pe spread 3 -q all.q <<EOS
for node in node1 node2; do
  qrsh -inherit \$node cputally-workload $PWD/spread.ledger unwaited 0.5 0.1 &
done
wait
times >spread.times
EOS
  await array 2
  await spread 3
  awk -F '[ms ]+' '{ print "shell" NR, $1 * 60 + $2, $3 * 60 + $4 }' spread.times >>spread.ledger
}

@test "with no file it reads the accounting file, where an array is its tasks" {
  assert_reported "$(id_of array)" array.ledger 2
}

@test "a parallel job and its tasks are one job" {
  assert_reported "$(id_of spread)" spread.ledger 1
  assert_equal "$(ran "$(id_of spread)")" multi-node
}

@test "the output of qacct gives the same" {
  qacct -j "$(id_of spread)" >listing
  assert_reported "$(id_of spread)" spread.ledger 1 listing
}

@test "the journals agree, alone or beside the accounting file" {
  local journals=("$(journal_of_node 1)" "$(journal_of_node 2)")
  assert_reported "$(id_of spread)" spread.ledger 1 "${journals[@]}"
  assert_reported "$(id_of spread)" spread.ledger 1 "$SGE_ROOT/$SGE_CELL/common/accounting" "${journals[@]}"
}
