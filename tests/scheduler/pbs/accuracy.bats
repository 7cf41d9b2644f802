#!/usr/bin/env bats
# cluster: 'CLUSTER_PBS_MOM_CONFIG=$min_check_poll 2' --nodes 2
# PBS's own commands show what the ledger has.

load pbs
load cases

setup_file() {
  enter_job_directory
  submit_cases
}

setup() { enter_job_directory; }

@test "a cancelled job" { assert_exact cancelled; }
@test "a plain job" { assert_exact plain; }
@test "a job of 0.3 s" { assert_exact short; }
@test "threads" { assert_exact threads 1 15; }
@test "many short children" { assert_exact children; }
@test "children of a parent that ignores SIGCHLD" { assert_exact unwaited; }
@test "a detached daemon" { assert_exact daemon; }
@test "a process left running at the end" { assert_exact leftover; }
@test "pbsdsh tasks that exit early" { assert_exact tasks; }
@test "two nodes are summed" { assert_exact nodes 2; }
@test "a node on which the job ran nothing counts as complete" { assert_exact idle 2; }

@test "a job killed at its time limit" {
  assert_exact limit
  assert_equal "$(attribute limit Exit_status)" -29
}

@test "JSON, tracejob and the E record have the same figures" {
  await nodes
  for resource in cput_user cput_sys cput_nodes; do
    value=$(used nodes $resource)
    assert_equal "$(accounted nodes E $resource)" "$value"
    qstat -xf -F json "$(id_of nodes)" | jq -e ".Jobs[].resources_used.$resource == $value"
    tracejob -w 2000 "$(id_of nodes)" 2>/dev/null | grep -qF "resources_used.$resource=$value"
  done
}

@test "each node journals its share once" {
  await nodes
  assert_journal_matches_ledger "$(id_of nodes)" nodes.ledger 2
  assert_equal "$(journal_lines "$(id_of nodes)" | jq -sc 'map([.scheduler, .user, .run]) | unique | map(.[:2])')" \
    "[[\"pbs\",\"$CLUSTER_USER\"]]"
}

@test "a job that went well logs nothing and leaves nothing" {
  for name in plain nodes idle; do
    await $name
    assert_equal "$(our_lines $name 1)$(our_lines $name 2)$(leftovers "$(id_of $name)")" ''
  done
}
