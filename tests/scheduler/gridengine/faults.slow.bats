#!/usr/bin/env bats
# The rest of the faults, restarts, and many jobs at once.
# shellcheck disable=SC2154 # faults.bash sets job

load faults

@test "an empty program harms no job" {
  break_program "$program" failing
  : >"$program"
  assert_job_survives 'status 0'
}

@test "with read-only cgroups a job runs" {
  inject_fault cgroups-read-only
  assert_job_survives 'Read-only'
}

@test "a job that outlives the installed files is measured to its end" {
  start_job_and_pause
  set_aside "$program"
  resume_job
  assert_exact "$job"
}

@test "a job that outlives a restart of sge_execd can be suspended, resumed and cancelled" {
  submit_workload "$job" stay 0.1 0.5 -q all.q@node2
  await_ready "$job"
  node-daemon stop 2 KILL
  node-daemon start 2
  is_in_state() { [[ $(ps -o state= -p "$(pgrep -f "^cputally-workload $PWD/$job.ledger")") == "$1" ]]; }
  qmod -sj "$(id_of "$job")"
  wait_until 120 is_in_state T
  qmod -usj "$(id_of "$job")"
  wait_until 120 is_in_state S
  qdel "$(id_of "$job")"
  assert_exact "$job"
}

@test "a job that is deleted while our program hangs is deleted" {
  break_program "$program" hanging
  submit "$job" -q all.q@node1 <<<'sleep 600'
  wait_until 60 pgrep -f "timeout .*$program"
  qdel "$(id_of "$job")"
  is_deleted() { ! qstat -j "$(id_of "$job")" &>/dev/null; }
  wait_until 60 is_deleted
  assert_queues_in_service
}

@test "a job that ends while sge_execd is down has its figure" {
  start_job_and_pause
  node-daemon stop 1 KILL
  resume_job
  wait_until 60 has_journal_lines "$(id_of "$job")" 1
  node-daemon start 1
  assert_exact "$job"
}

@test "when a shepherd is killed, sge_execd learns of the signal" {
  start_job_and_pause
  kill -KILL "$(cat "$(dirname "$(node-log 1)")/active_jobs/$(id_of "$job").1/pid")"
  await "$job"
  resume_job
  log_since_mark 1 | grep -q 'died through signal = 9'
  qmod -cq '*'
}

@test "an unreadable configuration" { inject_fault config-unreadable && assert_job_survives yaml; }
@test "a configuration that is a FIFO" { inject_fault config-fifo && assert_job_survives yaml; }
@test "an enormous configuration" { inject_fault config-enormous && assert_job_survives limit; }
@test "an alias bomb" { inject_fault config-alias-bomb && assert_job_survives yaml; }
@test "no cgroup mount" { inject_fault cgroups-unmounted && assert_job_survives mounted; }
@test "mkdir refused" { inject_fault cgroup-mkdir-refused && assert_job_survives 'cannot create'; }
@test "a full journal" { inject_fault journal-full && assert_job_is_measured journal; }
@test "a read-only journal" { inject_fault journal-read-only && assert_job_is_measured journal; }
@test "state on a full disk" { inject_fault state-full && assert_job_is_measured state; }
@test "state on a read-only disk" { inject_fault state-read-only && assert_job_is_measured state; }

@test "lost state does not lose the figure" {
  start_job_and_pause
  inject_fault state-lost
  resume_job
  assert_exact "$job"
}

# assert_survives_midway FAULT
assert_survives_midway() {
  start_job_and_pause
  inject_fault "$1"
  resume_job
  assert_unharmed ''
  assert_stock_figure "$job"
}

@test "corrupt state leaves the record alone" { assert_survives_midway state-corrupt; }
@test "an empty counter leaves the record alone" { assert_survives_midway counter-empty; }
@test "a counter cut short leaves the record alone" { assert_survives_midway counter-cut-short; }

@test "a counter that is reset leaves the record alone" {
  configure_cputally <<<'hierarchy: v1'
  submit "$job" -q all.q@node1 <<EOS
(cputally-workload /dev/null plain 0.5 0 &) | cat
(cputally-workload $PWD/$job.ledger halves 0.2 0 &) | cat
EOS
  await_ready "$job"
  # Its own alarm would ask for a sample within two minutes.
  kill -ALRM "$(pgrep -f "^$program keep .*-$(id_of "$job") ")"
  is_sampled() { grep -qs '"read":true' /run/cputally/jobs/*; }
  wait_until 30 is_sampled
  inject_fault counter-reset
  resume_job
  assert_stock_figure "$job"
  assert_equal "$(journal_lines "$(id_of "$job")" | jq -r .gap)" counter_reset
}

@test "a host that the configuration leaves out is left alone" {
  configure_cputally <<<'hosts: [node2]'
  start_job plain
  assert_stock_figure "$job"
  assert_equal "$(journal_lines "$(id_of "$job")")$(log_since_mark 1)" ''
}

@test "300 short jobs each have their figure and one journal line, and leave nothing" {
  submit "$job" -t 1-300 <<<true
  wait_until 600 has_records "$job" 300
  assert_equal "$(cat "$(journal_of_node 1)" "$(journal_of_node 2)" |
    jq -sc --arg id "$(id_of "$job")." 'map(select(.job | startswith($id)))
      | [length, (map(select(.recorded).job) | unique | length)]')" '[300,300]'
  for node in 1 2; do
    assert_equal "$(cgroups_of_ours $node | grep "gridengine-$(id_of "$job")")" ''
  done
}
