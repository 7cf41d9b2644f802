#!/usr/bin/env bats
# Whatever is wrong with cputally, a job keeps its output and status, and no number is wrong.
# shellcheck disable=SC2154 # set by the file that is loaded

load faulty

program=/usr/libexec/cputally/cputally-torque
join=/usr/libexec/cputally/cputally-join

@test "every installed file removed without setup --remove, and pbs_mom restarted" {
  for path in /usr/libexec/cputally /usr/lib*/{,*/}cputally; do
    [[ ! -e $path ]] || set_aside "$path"
  done
  restart_mom 1
  survives 'is missing'
}

@test "the program crashes" {
  break_program $program crashing
  survives 'status 139'
}

@test "the program hangs, and delays the job by two seconds at most" {
  break_program $program hanging
  survives 'status 137'
  start=$EPOCHREALTIME
  "$home/cputally/hook" prologue 1 1 timed || true
  assert_that "$EPOCHREALTIME - $start < 2 + 1" # the last second is for a loaded machine
}

@test "cputally-join is missing" {
  need_starter
  break_program $join missing
  survives cputally-join
}

@test "cputally-join crashes" {
  need_starter
  break_program $join crashing
  survives cputally-join
}

@test "cputally-join hangs" {
  need_starter
  break_program $join hanging
  survives cputally-join
}

@test "the configuration is malformed" {
  inject_fault config-malformed
  survives cputally.yaml
}

@test "the cgroups are read-only" {
  need_starter
  inject_fault cgroups-read-only
  survives Read-only
}

@test "the journal's write never returns, and the record still has its figure" {
  need_plugin
  inject_fault journal-hanging
  start_job
  assert_unharmed
  assert_matches_ledger "$job" "$(used "$job" cput_user)" "$(used "$job" cput_sys)" 15
  assert_logged journal
}

@test "the cgroup is removed mid-job" {
  need_starter
  start_job halves
  wait_until 60 is_ready "$job"
  inject_fault cgroup-removed
  touch "$job.go"
  assert_unharmed
  assert_no_final_figure
}

@test "the plug-in's helper dies mid-job, and another takes over" {
  need_plugin
  start_job halves
  wait_until 60 has_figure "$job"
  kill -SEGV "$(pgrep -P "$(node-daemon pid 1)" -f 'cputally-torque serve')"
  touch "$job.go"
  assert_unharmed
  assert_recorded "$job" 15
}

@test "the plug-in's helper hangs mid-job, and the figure so far is taken back" {
  need_plugin
  start_job halves
  wait_until 60 has_figure "$job"
  # Or the plug-in would rest for a minute.
  on_heal cluster-call torque_restart_mom 1
  kill -STOP "$(pgrep -P "$(node-daemon pid 1)" -f 'cputally-torque serve')"
  touch "$job.go"
  assert_unharmed
  assert_not_recorded "$job"
  assert_journal_matches_ledger "$(id_of "$job")" "$job" 1 15
}
