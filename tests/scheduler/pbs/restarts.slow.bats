#!/usr/bin/env bats
# cluster: 'CLUSTER_PBS_MOM_CONFIG=$min_check_poll 1' --cgroups v2 --nodes 2
# MoMs that stop and start under running jobs, on nodes with cgroup v2 alone.

load pbs

setup() { enter_job_directory; }
teardown() { heal_faults; }

# SIGINT makes MoM leave its jobs running, and -p makes the next one take them over.
stop_mom() { node-daemon stop "$1" INT; }
start_mom() { node-daemon start "$@" && await_nodes; }

# Unlike pbsdsh, a shell survives the loss of its connection to MoM.
submit_two_halves() {
  submit_script "$1" -l select=1:host=node1+1:host=node2 <<'EOF'
pbsdsh -n 1 -o -- /usr/bin/cputally-workload $ledger.far halves 0.2 1
exec cputally-workload $ledger halves 1 0.2
EOF
  await_ready "$1"
  wait_until 120 is_ready "$1.ledger.far"
}

release_two_halves() {
  touch "$1.ledger.far.go"
  wait_until 120 is_gone "$(<"$1.ledger.far.ready")"
  release "$1"
  await "$1"
  cat "$1.ledger" "$1.ledger.far" >"$1.both"
}

@test "the only node's MoM restarts" {
  submit_workload restarted halves 0.2 0.8 "$(on 1)"
  await_ready restarted
  stop_mom 1
  start_mom 1 -p
  release restarted
  assert_exact restarted
}

@test "the job ends while its MoM is down" {
  submit_workload orphan halves 0.8 0.2 "$(on 1)"
  await_ready orphan
  stop_mom 1
  release orphan
  wait_until 60 is_gone "$(<orphan.ledger.ready)"
  start_mom 1 -p
  assert_exact orphan
}

@test "another node's MoM restarts" {
  submit_two_halves sister
  stop_mom 2
  start_mom 2 -p
  release_two_halves sister
  assert_equal "$(used sister cput_nodes)" 2
  assert_matches_ledger sister.both "$(used sister cput_user)" "$(used sister cput_sys)"
}

@test "the first node's MoM restarts: the record shows any share that PBS drops, and the journal has it" {
  submit_two_halves first
  stop_mom 1
  start_mom 1 -p
  release_two_halves first
  assert_journal_matches_ledger "$(id_of first)" first.both 2
  declare -A truth=([1]=first.ledger [2]=first.both)
  assert_matches_ledger "${truth[$(used first cput_nodes)]}" "$(used first cput_user)" "$(used first cput_sys)"
  assert_that "$(cput_seconds first) >= 2"
}

@test "what a killed MoM's sister job left is swept up, and a live job is not" {
  submit_workload alive halves 0.4 0 "$(on 1)"
  submit_tasks lost stay 0.1 0 -r n -l select=1:host=node1+1:host=node2
  await_ready lost 2
  await_ready alive
  node-daemon stop 2 KILL
  start_mom 2 -r
  qdel "$(id_of lost)" || true
  await lost
  touch -d '1 minute ago' /run/cluster/node{1,2}/run/cputally/lock
  for node in 1 2; do submit_workload sweeper$node plain 0.1 0 "$(on $node)"; done
  for node in 1 2; do await sweeper$node; done
  assert_equal "$(leftovers "$(id_of lost)")" ''
  assert_equal "$(journal_lines "$(id_of lost)" 2 | jq -r .quality)" partial
  [[ $(used lost cput_nodes) != 2 ]]
  release alive
  assert_exact alive
}

@test "an upgrade and a new configuration under a running job" {
  submit_workload upgraded halves 0.8 0.2
  await_ready upgraded
  library=$(realpath "$(installed_library)")
  cp "$library" "$library.new" && mv "$library.new" "$library"
  echo '# a newer release' >>/usr/share/cputally/pbs/hook.py
  enable_cputally 'interval: 0'
  release upgraded
  assert_exact upgraded
}

@test "correct_totals: false gives the parts and leaves cput alone" {
  enable_cputally 'correct_totals: false'
  submit_workload trial daemon 1.2 0
  assert_split trial
  assert_equal "$(cput_seconds trial)" 0
}

@test "a pilot leaves other hosts alone, silently" {
  enable_cputally 'hosts: [node1]'
  for node in 1 2; do submit_workload pilot$node plain 0.3 0 "$(on $node)"; done
  assert_exact pilot1
  assert_no_split pilot2
  assert_equal "$(our_lines pilot2 2)" ''
}
