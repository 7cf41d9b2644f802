#!/usr/bin/env bats
# qacct shows what the ledger has. Loads are lopsided, so swapped parts would fail.

load gridengine

# The job script's own truth is what the shell's `times` says of it and of its qrsh clients.
submit_parallel() {
  submit "$1" -pe "$2" 3 -q all.q <<EOS
for node in node1 node2; do
  qrsh -inherit \$node cputally-workload $PWD/$1-\$node.ledger unwaited 0.2 0.6 &
done
cputally-workload /dev/null plain 0.5 0
wait
times >$1.times
EOS
}

ledger_from_times() { awk -F '[ms ]+' '{ print "shell" NR, $1 * 60 + $2, $3 * 60 + $4 }' "$1"; }

setup_file() {
  enter_job_directory
  qconf -sp spread | sed -E '/^pe_name/s/spread/summed/; /^accounting_summary/s/FALSE/TRUE/' >pe
  qconf -Ap pe
  qconf -aattr queue pe_list summed all.q
  submit_workload limit stay 0.1 0.5 -l h_rt=12
  # Detached, or the shell might collect it before it is killed itself.
  submit cancelled <<<"(cputally-workload $PWD/cancelled.ledger stay 0.8 0.2 &) | cat"
  submit_workload plain plain 1 0.2
  submit_workload short plain 0.3 0
  submit_workload threads threads 0.2 1
  submit_workload children children 1 0
  submit_workload unwaited unwaited 1.2 0.2
  submit_workload daemon daemon 0.2 1.2
  submit_workload leftover leftover 0.8 0.2
  submit array -t 1-2 <<<"exec cputally-workload $PWD/array\$SGE_TASK_ID unwaited 0.\$((SGE_TASK_ID * 4)) 0.1"
  submit requeued -r y <<EOS
cputally-workload $PWD/run\$RESTARTED unwaited 0.\$((3 + RESTARTED * 4)) 0.1
((RESTARTED)) || exit 99
EOS
  submit_parallel parallel spread
  submit_parallel summed summed
}

setup() { enter_job_directory; }

@test "a cancelled job" {
  await_ready cancelled
  qdel "$(id_of cancelled)"
  assert_exact cancelled
  assert_equal "$(field cancelled exit_status)" 137
}

@test "a plain job" { assert_exact plain; }
@test "a job of 0.3 s" { assert_exact short; }
@test "threads" { assert_exact threads 15; }
@test "many short children" { assert_exact children; }
@test "children of a parent that ignores SIGCHLD" { assert_exact unwaited; }
@test "a detached daemon" { assert_exact daemon; }
@test "a process left running at the end" { assert_exact leftover; }

@test "each task of an array has its own figure" {
  await array 2
  assert_record array1 array '.taskid == "1"'
  assert_record array2 array '.taskid == "2"'
  assert_journal_matches_ledger "$(id_of array).2" array2 1
}

@test "each task of a parallel job has its own figure, and the job script's leaves theirs out" {
  await parallel 3
  ledger_from_times parallel.times >script.ledger
  assert_record script.ledger parallel '.ru_utime > .ru_stime'
  for node in node1 node2; do
    assert_record "parallel-$node.ledger" parallel ".ru_utime < .ru_stime and .hostname == \"$node\""
  done
  assert_equal "$(journal_lines "$(id_of parallel)" | jq -r .step | sort | xargs)" \
    '1.node1 1.node2 master'
}

@test "with accounting_summary, a parallel job's one record is the sum of its tasks" {
  await summed
  ledger_from_times summed.times | cat - summed-node?.ledger >summed.ledger
  # Three shepherds, where the tolerance allows for one.
  CPUTALLY_SLACK=$(awk "BEGIN { print 3 * ${CPUTALLY_SLACK:-0.05} }") assert_exact summed
}

@test "each run of a requeued job is counted once" {
  await requeued 2
  assert_record run0 requeued '.exit_status == 99'
  assert_record run1 requeued '.exit_status == 0'
}

@test "an interactive command keeps its streams and status, and has its figure" {
  run as-user qrsh -now n -cwd -N interactive \
    "echo \$JOB_ID >interactive.id; cat; cputally-workload $PWD/interactive.ledger daemon 0.1 0.6; exit 7" <<<typed
  assert_equal "$status $output" '7 typed'
  assert_exact interactive
}

@test "a job killed at its time limit" {
  assert_exact limit
  assert_equal "$(field limit failed)" 37
}

@test "the journal has Grid Engine's own figure beside ours" {
  assert_journal_matches_ledger "$(id_of unwaited)" unwaited.ledger 1
  journal_lines "$(id_of unwaited)" | jq -e --arg user "$CLUSTER_USER" '.scheduler == "gridengine" and
    .user == $user and .name == "unwaited" and .queue == "all.q" and .recorded and
    .scheduler_total_seconds < 0.1'
}

@test "no job's cgroup or state is left, and nothing was logged" {
  for node in 1 2; do
    assert_equal "$(cgroups_of_ours $node | grep gridengine-)" ''
    assert_equal "$(ls /run/cluster/node$node/run/cputally/jobs)" ''
    assert_equal "$(grep -s cputally "$(node-log $node)")" ''
  done
}
