#!/usr/bin/env bats
# cluster: 'CLUSTER_PBS_MOM_CONFIG=$min_check_poll 2' --nodes 2
# Right figures through the things that happen to jobs.
# shellcheck disable=SC2016

load pbs

setup() { enter_job_directory; }
teardown() { heal_faults; }

@test "qrerun: the R record has the first run, and the E record the second" {
  submit_script rerun <<'EOF'
if mkdir first; then exec cputally-workload $ledger.first stay 0.1 0.5; fi
exec cputally-workload $ledger plain 0.5 0
EOF
  wait_until 120 is_ready rerun.ledger.first
  qrerun "$(id_of rerun)"
  assert_exact rerun
  assert_matches_ledger rerun.ledger.first "$(accounted rerun R cput_user)" "$(accounted rerun R cput_sys)"
  assert_equal "$(journal_lines "$(id_of rerun)" | jq -s 'map(.run) | unique | length')" 2
}

@test "a rerun that cannot be measured does not inherit the first run's figures" {
  submit_script heir <<<'if mkdir elder; then exec cputally-workload $ledger stay 0.3 0; fi
                         exec cputally-workload $ledger.2 halves 0.1 0'
  await_ready heir
  qrerun "$(id_of heir)"
  wait_until 120 is_ready heir.ledger.2
  inject_fault library-missing
  touch heir.ledger.2.go
  assert_no_split heir
}

@test "suspend and resume" {
  submit_workload suspended halves 0.5 0.1
  await_ready suspended
  qsig -s suspend "$(id_of suspended)"
  wait_until 60 has_state suspended S
  qsig -s resume "$(id_of suspended)"
  release suspended
  assert_exact suspended
}

@test "each subjob of an array has its own figure" {
  submit array -J 2-5:3 -o /dev/null -- /bin/sh -c \
    "exec cputally-workload $PWD/sub"'$PBS_ARRAY_INDEX.ledger plain 0.$PBS_ARRAY_INDEX 0'
  for index in 2 5; do
    sed "s/\[\]/[$index]/" array.id >sub$index.id
    assert_exact sub$index
  done
}

@test "an interactive job" {
  mkfifo keyboard
  as-user script -qec "qsub -N live -I -- /usr/bin/cputally-workload $PWD/live.ledger plain 0.1 0.4" \
    /dev/null 0<>keyboard >live.out
  grep -om 1 '[0-9]*\.node1' live.out >live.id
  assert_exact live
}

@test "pbs_attach adds a process that PBS did not start" {
  submit_workload adopting halves 0.1 0 -lselect=2 -lplace=scatter
  await_ready adopting
  on-node 2 as-user setsid --wait pbs_attach -j "$(id_of adopting)" \
    cputally-workload "$PWD/adopting.ledger" plain 0.1 0.5
  release adopting
  assert_exact adopting 2
}

@test "a process that outlives its job is released from our cgroup, alive" {
  submit_script survivor "$(on 1)" <<'EOF'
setsid --fork cputally-workload $ledger stay 0.3 0 </dev/null >/dev/null 2>&1
until [ -e $ledger.ready ]; do sleep 0.3; done
EOF
  assert_exact survivor
  kill "$(<survivor.ledger.ready)"
  assert_equal "$(leftovers "$(id_of survivor)")" ''
}

@test "a job inherits nothing from what an earlier holder of its id left behind" {
  submit_workload earlier halves 1.2 0 "$(on 1)"
  submit_workload reused plain 0.1 0.5 "$(on 1)" -h
  await_ready earlier
  # The server reuses an id only after ten million jobs, so the leftovers are put in place: a state
  # file, and a cgroup that holds CPU time.
  local old new states=/run/cluster/node1/run/cputally/jobs
  old=$(id_of earlier) new=$(id_of reused)
  # shellcheck disable=SC2016
  on-node 1 bash -ec 'group=$(find /sys/fs/cgroup -type d -name "pbs-$1")
    group=${group%/*}/pbs-$2/run-earlier
    mkdir -p "$group"
    echo 0 >"$group/cgroup.procs"
    exec cputally-workload /dev/null plain 0.8 0' - "$old" "$new"
  sed "s/$old/$new/g" "$states/pbs-$old.json" >"$states/pbs-$new.json"
  as-user qrls "$new"
  assert_exact reused
  release earlier
  assert_exact earlier
}
