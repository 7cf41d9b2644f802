#!/usr/bin/env bats
# Restarts, reruns, factors, and processes that are not where they should be.
# shellcheck disable=SC2154 # set by the file that is loaded

load torque

setup() {
  need_plugin
  enter_job_directory
}

teardown() { heal_faults; }

@test "a job's figure is whole across a restart of pbs_mom on either node" {
  burn restarted halves 0.6 0.2
  submit sister -l nodes=node1+node2 <<EOF
pbsdsh -n 1 sh -c 'setsid -f cputally-workload $PWD/sister halves 0.1 0.5
  until [ -e $PWD/sister.ready ]; do sleep 0.2; done'
until [ -e sister.end ]; do sleep 0.2; done
EOF
  wait_until 60 is_ready restarted
  wait_until 60 is_ready sister
  restart_mom 2
  restart_mom 1
  touch restarted.go sister.go
  assert_recorded restarted
  assert_equal "$(journal_lines "$(id_of restarted)" | jq .recorded)" true
  has_burned() { awk -v sum="$(ledger_seconds sister)" 'BEGIN { split(sum, s); exit s[1] + s[2] < 0.58 }'; }
  wait_until 60 has_burned
  touch sister.end
  wait_until 120 has_journal_lines "$(id_of sister)" 2
  read -r quality user system < <(journal_lines "$(id_of sister)" 2 |
    jq -r '"\(.quality) \(.user_seconds) \(.system_seconds)"')
  assert_equal "$quality" final
  assert_matches_ledger sister "$user" "$system"
}

@test "a job that ends while pbs_mom is down has its final figure" {
  burn orphan halves 0.6 0.2
  wait_until 60 is_ready orphan
  wait_until 60 has_figure orphan
  shell=$(attribute orphan session_id)
  node-daemon stop 1 KILL
  touch orphan.go
  wait_until 60 is_gone "$shell"
  node-daemon start 1 -p
  assert_recorded orphan
}

@test "each run of a rerun job is journalled once, and the record has the last" {
  submit again <<<"[ -e first ] && exec cputally-workload $PWD/again plain 0.05 0.3
cputally-workload $PWD/first stay 0.5 0.1"
  wait_until 60 is_ready first
  qrerun "$(id_of again)"
  await_end again
  assert_matches_ledger again "$(used again cput_user)" "$(used again cput_sys)"
  cat first again >both
  assert_journal_matches_ledger "$(id_of again)" both 2
  assert_equal "$(journal_lines "$(id_of again)" | jq -s 'map(.run) | unique | length')" 2
}

@test "a suspended and resumed job is measured" {
  burn paused halves 0.4 0.1
  wait_until 60 is_ready paused
  qsig -s suspend "$(id_of paused)"
  wait_until 60 is_in_state paused S
  qsig -s resume "$(id_of paused)"
  touch paused.go
  assert_recorded paused
}

@test "both parts get the factor that cput gets, and the journal keeps the true time" {
  mom_config "\$cputmult 2"
  factor=2
  if has_own_cgroups; then factor=1; fi
  burn scaled plain 1.2 0.2
  await_end scaled
  assert_equal "$(used scaled cput)" "00:00:0$factor"
  assert_matches_ledger scaled "$(jq -n "$(used scaled cput_user) / $factor")" \
    "$(jq -n "$(used scaled cput_sys) / $factor")"
  assert_journal_matches_ledger "$(id_of scaled)" scaled 1
}

@test "a waited-for child that is moved out of the cgroup leaves Torque's figure alone" {
  need_starter
  submit moved <<<"sh -c 'echo \$\$ >moved.pid; exec cputally-workload $PWD/moved halves 0.8 0'"
  wait_until 60 is_ready moved
  wait_until 60 has_figure moved
  cat moved.pid >"$(findmnt -nf -t cgroup2 -o TARGET)/daemon/cgroup.procs"
  touch moved.go
  assert_not_recorded moved
  assert_equal "$(journal_lines "$(id_of moved)" | jq -r .quality)" partial
}

@test "a task that names another job in PBS_JOBID cannot pass for measured" {
  need_starter
  submit masked <<<"pbsdsh -n 0 -e PBS_JOBID=9999.node1 cputally-workload $PWD/masked plain 0.5 0"
  assert_not_recorded masked
  assert_equal "$(journal_lines "$(id_of masked)" | jq -r .quality)" partial
}

@test "cputally-join takes nobody into a job from outside pbs_mom's cgroup, nor another user" {
  need_starter
  burn target halves 0.1 0
  wait_until 60 is_ready target
  join=(/usr/libexec/cputally/cputally-join torque "$(id_of target)")
  in_daemon() { CLUSTER_JOIN=daemon on-node 1 "$@"; }
  in_daemon as-user "${join[@]}"
  run in_daemon as-user --other "${join[@]}"
  assert_equal "$status" 1
  run as-user "${join[@]}"
  assert_equal "$status" 1
  run in_daemon as-user "${join[0]}" torque "../torque/$(id_of target)"
  assert_equal "$status" 1
  touch target.go
  await_end target
}

@test "a task comes through cputally-join with all that a setuid program would have lost" {
  need_starter
  burn host halves 0.1 0
  wait_until 60 is_ready host
  # shellcheck disable=SC2016
  describe='cat /proc/$$/{limits,personality}; tr "\0" "\n" </proc/$$/environ; ls /proc/$$/fd
    grep -E "^(Uid|Gid|Groups|Cap|Sig[IB]|Umask)" /proc/$$/status; echo "$0"; grep -c cputally /proc/$$/cgroup'
  launch() (
    ulimit -s 65536
    CLUSTER_JOIN=daemon on-node 1 as-user env -i --ignore-signal=CHLD,HUP --block-signal=USR1 \
      PBS_JOBID="$(id_of host)" LD_LIBRARY_PATH=/nowhere TMPDIR=/tmp +odd=1 setarch -R \
      sh -c 'exec "$@" <&- 7</dev/null' - "$@" bash -c "$describe" || true
  )
  launch >direct
  launch "$home/cputally/starter" >joined
  touch host.go
  assert_equal "$(tail -qn 1 direct joined | xargs)" '0 1'
  grep -q '^Max stack size  *67108864' joined
  diff <(sed '$d' direct) <(sed '$d' joined)
}

@test "a job's name stays text" {
  # shellcheck disable=SC2016
  name='a"b\c;$(id)'
  submit named -N "$name" <<<true
  await_end named
  assert_equal "$(journal_lines "$(id_of named)" | jq -r .name)" "$name"
}
