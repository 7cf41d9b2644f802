# shellcheck shell=bash
# One job for each test, and what must hold of it under any fault.

load torque

setup() {
  enter_job_directory
  job=job$BATS_TEST_NUMBER
  mark_log 1
}

teardown() { heal_faults; }

start_job() {
  submit "$job" <<EOF
cputally-workload $PWD/$job ${1:-plain} 0.2 0.04
pbsdsh -n 0 cputally-workload $PWD/$job plain 0.1 0
tr -d '\\0' </proc/\$PPID/cmdline
exit 3
EOF
}

assert_unharmed() {
  assert_output "$job" -bash
  assert_equal "$(attribute "$job" exit_status)/$(attribute "$job" start_count)" 3/1
  pbsnodes node1 | grep -q '^ *state = free'
}

assert_no_final_figure() {
  assert_not_recorded "$job"
  assert_equal "$(journal_lines "$(id_of "$job")" | jq -c 'select(.quality == "final")')" ''
}

# assert_logged PATTERN: in the one line that we logged about the job.
assert_logged() {
  local lines
  lines=$(lines_of_ours | grep -F ";$(id_of "$job");")
  [[ $lines == *$1* && $lines != *$'\n'* ]] || assert_equal "$lines" "one line with $1"
}

# survives PATTERN
survives() {
  start_job plain
  assert_unharmed
  assert_no_final_figure
  assert_logged "$1"
}
