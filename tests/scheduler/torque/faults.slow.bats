#!/usr/bin/env bats
# The rest of the faults of faults.bats.
# shellcheck disable=SC2154 # set by the file that is loaded

load faulty

@test "the configuration is a directory" {
  inject_fault config-unreadable
  survives cputally.yaml
}

@test "the configuration is a FIFO" {
  inject_fault config-fifo
  survives cputally
}

@test "the configuration is enormous" {
  inject_fault config-enormous
  survives cputally.yaml
}

@test "the configuration is an alias bomb" {
  inject_fault config-alias-bomb
  survives cputally.yaml
}

@test "no cgroup may be made" {
  inject_fault cgroup-mkdir-refused
  survives cputally
}

@test "the state is on a full disk" {
  inject_fault state-full
  survives /run/cputally
}

@test "the state is on a read-only disk" {
  inject_fault state-read-only
  survives /run/cputally
}

@test "the journal is on a full disk" {
  need_plugin
  inject_fault journal-full
  start_job
  assert_unharmed
  assert_matches_ledger "$job" "$(used "$job" cput_user)" "$(used "$job" cput_sys)" 15
  assert_logged journal
}

@test "the journal is on a read-only disk" {
  need_plugin
  inject_fault journal-read-only
  start_job
  assert_unharmed
  assert_matches_ledger "$job" "$(used "$job" cput_user)" "$(used "$job" cput_sys)" 15
  assert_logged journal
}

# survives_midway FAULT
survives_midway() {
  start_job halves
  wait_until 60 is_ready "$job"
  if has_plugin; then wait_until 60 has_figure "$job"; fi
  inject_fault "$1"
  touch "$job.go"
  assert_unharmed
}

@test "every state file is corrupted mid-job" {
  survives_midway state-corrupt
  assert_no_final_figure
}

@test "every state file is lost mid-job" {
  survives_midway state-lost
  assert_no_final_figure
}

@test "a v1 counter is reset mid-job" {
  need_plugin
  configure_cputally <<<'hierarchy: v1'
  start_job halves
  has_sample() { has_figure "$job" && assert_that "$(used "$job" cput_user) >= 0.08"; }
  wait_until 60 has_sample 2>/dev/null
  inject_fault counter-reset
  has_noticed() { [[ $(used "$job" cput_user) == unknown ]]; }
  wait_until 60 has_noticed
  touch "$job.go"
  assert_unharmed
  assert_no_final_figure
}

@test "a node that the configuration leaves out is silent" {
  configure_cputally <<<'hosts: [elsewhere]'
  start_job
  assert_unharmed
  assert_no_final_figure
  assert_equal "$(lines_of_ours)" ''
}

@test "what these faults left behind is swept up by a later job" {
  touch -d '1 min ago' /run/cputally/lock
  start_job
  assert_unharmed
  wait_until 30 nothing_is_left || leftovers
  nothing_is_left
}
