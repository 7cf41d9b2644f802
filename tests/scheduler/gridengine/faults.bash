# shellcheck shell=bash
# One job for each test, on node 1.

load gridengine

setup() {
  enter_job_directory
  job=job$BATS_TEST_NUMBER
  touch "$(node-log 1)"
  chown sgeadmin "$(node-log 1)"
  mark_log 1
}

teardown() { heal_faults; }

# start_job KIND: its load is one that Grid Engine's own ru_utime misses.
start_job() {
  submit "$job" -q all.q@node1 <<EOS
date +%s.%N >$job.began
(cputally-workload $PWD/$job.ledger $1 0.3 0 &) | cat
echo finished
exit 7
EOS
}

# assert_unharmed PATTERN: and the daemon's log has one line of ours, which matches.
assert_unharmed() {
  await "$job"
  assert_equal "$(field "$job" failed) $(field "$job" exit_status) $(cat "$job.out")" '0 7 finished'
  assert_queues_in_service
  log_since_mark 1
  assert_equal "$(log_since_mark 1 | grep -c cputally:)" 1
  log_since_mark 1 | grep -qE "cputally: .*$1"
}

assert_job_survives() {
  start_job plain
  assert_unharmed "$1"
  assert_stock_figure "$job"
}

assert_job_is_measured() {
  start_job plain
  assert_unharmed "$1"
  assert_exact "$job"
}

start_job_and_pause() {
  start_job halves
  await_ready "$job"
}

resume_job() { touch "$job.ledger.go"; }
