#!/usr/bin/env bats
# Torque's records against the ledgers. The jobs run side by side.
# shellcheck disable=SC2154 # set by the file that is loaded

load torque

setup_file() {
  has_plugin || return 0
  enter_job_directory
  burn plain plain 0.8 0.2
  burn short plain 0.05 0.25
  burn threads threads 0.8 0.2
  burn children children 0.6 0.1
  burn unwaited unwaited 0.2 0.7
  burn daemon daemon 0.6 0.1
  burn leftover leftover 0.1 0.6
  burn cancelled stay 0.6 0.1
  burn limited stay 0.1 0.4 -l walltime=20
  # pbsdsh's own time belongs to the job too.
  submit tasks <<'EOF'
for i in $(seq 20); do pbsdsh -n 0 cputally-workload "$PWD/tasks" plain 0.06 0.01; done
times >times
sed -n '2s/0m\(.*\)s 0m\(.*\)s/pbsdsh \1 \2/p' times >>tasks
EOF
  submit pair -l nodes=node1+node2 <<EOF
cputally-workload $PWD/first plain 0.5 0.1
pbsdsh -n 1 cputally-workload $PWD/second plain 0.1 0.7
EOF
  submit array -t 1-2 <<<"cputally-workload $PWD/array\$PBS_ARRAYID plain 0.\$((PBS_ARRAYID * 2)) 0.05"
}

setup() {
  need_plugin
  enter_job_directory
}

@test "a plain job's split is in qstat, the E record and the journal" { assert_recorded plain; }

@test "tracejob shows the split" {
  await_end plain
  tracejob -q "$(id_of plain)" | tr '\n' ' ' | tr -s ' ' >trace
  assert_matches_ledger plain "$(last_value cput_user <trace)" "$(last_value cput_sys <trace)"
}

@test "a 0.3 s job is measured" { assert_recorded short; }
@test "threads are counted" { assert_recorded threads 15; }
@test "many short children are counted" { assert_recorded children 15; }
@test "children that nobody waits for are counted" { assert_recorded unwaited; }
@test "a detached daemon is counted" { assert_recorded daemon; }
@test "a process left running at the end is counted" { assert_recorded leftover; }

@test "a running job shows its figure so far, and a cancelled one its final figure" {
  wait_until 120 is_ready cancelled
  caught_up() { assert_matches_ledger cancelled "$(used cancelled cput_user)" "$(used cancelled cput_sys)"; }
  wait_until 60 caught_up 2>/dev/null
  is_in_state cancelled R
  assert_equal "$(used cancelled cput_nodes)" 0
  as-user qdel "$(id_of cancelled)"
  assert_recorded cancelled
}

@test "TM tasks that exit between polls are counted, where Torque's cput has none of them" {
  assert_recorded tasks 15
  has_own_cgroups || assert_equal "$(used tasks cput)" 00:00:00
}

@test "a two-node job is marked as its first node's share, and the journals hold both" {
  await_end pair
  assert_matches_ledger first "$(used pair cput_user)" "$(used pair cput_sys)"
  end_record pair | grep -q 'cput_nodes=1 .*cput_scope=first_node_only'
  [[ -z $(used plain cput_scope) ]]
  cat first second >pair
  assert_journal_matches_ledger "$(id_of pair)" pair 2
  assert_equal "$(journal_lines "$(id_of pair)" | jq -sc 'map([.run != null, .nodes, .cores]), (map(.run) | unique | length)')" \
    $'[[true,2,1],[true,2,1]]\n1'
}

@test "each job of an array has its own figure" {
  for index in 1 2; do
    sed "s/\[\]/[$index]/" array.id >"array$index.id"
    wait_until 120 has_journal_lines "$(id_of "array$index")" 1
    assert_journal_matches_ledger "$(id_of "array$index")" "array$index" 1
    has_end() { grep -hF ";E;$(id_of "array$index");" "$home"/server_priv/accounting/* >record; }
    wait_until 60 has_end
    assert_matches_ledger "array$index" "$(last_value cput_user <record)" "$(last_value cput_sys <record)"
  done
}

@test "a job killed at its time limit is measured" {
  assert_recorded limited
  assert_that "$(attribute limited exit_status) != 0"
}

@test "no cgroup, ticket or state file is left" { wait_until 60 nothing_is_left || leftovers; nothing_is_left; }
