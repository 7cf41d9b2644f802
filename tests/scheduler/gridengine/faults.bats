#!/usr/bin/env bats
# Whatever befalls cputally, the job runs, and its record has the right figure or Grid Engine's own.
# shellcheck disable=SC2154 # faults.bash sets job

load faults

@test "with every installed file removed, a job runs" {
  for path in $program /usr/bin/cputally /usr/share/cputally; do set_aside "$path"; done
  assert_job_survives 'status 127'
}

@test "a crashing program harms no job" {
  break_program "$program" crashing
  assert_job_survives 'status 139'
}

@test "a hanging program delays a job by under two seconds" {
  break_program "$program" hanging
  sed -i "2i date +%s.%N >$PWD/hung" "$program"
  chmod 777 .
  assert_job_survives 'status 137'
  assert_that "$(cat "$job.began") - $(cat hung) < 2 + ${CPUTALLY_PATIENCE:-1}"
}

@test "a malformed configuration is named, and leaves the record alone" {
  inject_fault config-malformed
  assert_job_survives cputally.yaml
}

@test "with a hanging journal the record is still exact" {
  inject_fault journal-hanging
  assert_job_is_measured journal
}

@test "a figure that lost its cgroup stays out of the record" {
  start_job_and_pause
  inject_fault cgroup-removed
  resume_job
  assert_unharmed ''
  assert_stock_figure "$job"
}

@test "a job may remove its working directory" {
  as-user mkdir gone
  submit "$job" -wd "$PWD/gone" -o /dev/null <<EOS
cputally-workload $PWD/$job.ledger unwaited 0.3 0 && rmdir $PWD/gone
EOS
  assert_exact "$job"
  assert_equal "$(field "$job" failed)" 0
}

@test "nothing of a job's environment reaches root" {
  echo "id -un >>$PWD/witness" >spy
  submit_workload "$job" unwaited 0.3 0 -v "BASH_ENV=$PWD/spy,ENV=$PWD/spy,LD_DEBUG=files" \
    -v "LD_DEBUG_OUTPUT=$PWD/loader,SGE_JOB_SPOOL_DIR=$PWD,program=$PWD/spy"
  assert_exact "$job"
  assert_equal "$(stat -c %U loader.* | cat - witness | sort -u)" "$CLUSTER_USER"
}

@test "correct_totals: false leaves the record alone, and the journal has the figure" {
  configure_cputally <<<'correct_totals: false'
  submit_workload "$job" unwaited 0.3 0
  assert_stock_figure "$job"
  assert_journal_matches_ledger "$(id_of "$job")" "$job.ledger" 1
}
