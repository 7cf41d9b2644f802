#!/usr/bin/env bats
# cluster: CLUSTER_SLURM_CONF='JobAcctGatherFrequency=1;LaunchParameters=use_interactive_step' --nodes 2
# Right figures across everything that happens to jobs and to daemons.

load slurm

state_of() { squeue --noheader --name "$1" --format %T; }
is_in_state() { [[ $(state_of "$1") == "$2" ]]; }
has_been_polled() { [[ $(sstat --noheader --format AveCPU "$(id_of "$1").batch") =~ 00:01 ]]; }

@test "slurmd is restarted on both nodes of a running job" {
  submit restart 'srun burn halves 0.3 0.05' --nodes 2
  await_ready restart 2
  for node in 1 2; do
    node-daemon stop $node
    node-daemon start $node
  done
  let_go restart
  assert_exact restart
  assert_journal_matches_ledger "$(id_of restart)" restart.ledger 3
}

@test "a step that fails before it forks leaves no cgroup, state or journal line" {
  mark_log 1
  submit stillborn true --nodelist node1 --output /nowhere/out
  await_job stillborn
  wait_until 30 is_tidy 1
  assert_equal "$(journal_lines "$(id_of stillborn)")$(log_since_mark 1 | grep cputally:)" ''
}

@test "a job ends while slurmd is down" {
  submit unattended '(burn halves 0.05 0.3 &) | cat' --nodelist node2
  await_ready unattended
  node-daemon stop 2 KILL
  let_go unattended
  wait_until 60 has_journal_lines "$(id_of unattended)" 1
  node-daemon start 2
  assert_exact unattended
}

@test "each run of a requeued job is counted once" {
  # shellcheck disable=SC2016
  submit requeued '[ -z "$SLURM_RESTART_COUNT" ] || exec burn unwaited 0 0.3
    burn stay 0.5 0; echo end' --nodelist node1
  await_ready requeued
  first=$(ledger_seconds requeued.ledger)
  scontrol requeue "$(id_of requeued)"
  wait_until 60 is_in_state requeued PENDING
  # Slurm would hold it for two minutes, and refuses a credential as old as the one it revoked.
  scontrol update JobId="$(id_of requeued)" StartTime=now+2
  assert_exact requeued
  assert_journal_matches_ledger "$(id_of requeued)" requeued.ledger 2
  assert_that "$(recorded_total requeued) < ${first% *}"
}

@test "a job is suspended and resumed" {
  submit paused '(burn halves 0.3 0.05 &) | cat'
  await_ready paused
  scontrol suspend "$(id_of paused)"
  wait_until 60 is_in_state paused SUSPENDED
  let_go paused
  scontrol resume "$(id_of paused)"
  assert_exact paused
}

@test "each task of an array has its own figure" {
  # shellcheck disable=SC2016
  submit array 'cputally-workload array$SLURM_ARRAY_TASK_ID.ledger unwaited 0.$SLURM_ARRAY_TASK_ID 0' \
    --array 1,3,5
  await_job array
  for task in 1 3 5; do
    echo "$(id_of array)_$task" >array$task.id
    assert_exact array$task
  done
}

@test "each component of a heterogeneous job has its own figure" {
  as-user sbatch --parsable --job-name mixed --nodelist node1 : --job-name mixed --nodelist node2 \
    --wrap 'srun cputally-workload mixed0.ledger unwaited 0.4 0 : \
                 cputally-workload mixed1.ledger unwaited 0 0.2' >mixed.id
  await_job mixed
  for part in 0 1; do
    echo "$(id_of mixed)+$part" >mixed$part.id
    assert_exact mixed$part
  done
}

@test "each component of a heterogeneous step has its own figure" {
  submit parts 'srun -n 1 cputally-workload part0.ledger unwaited 0.4 0 : \
    -n 1 cputally-workload part1.ledger unwaited 0 0.2' --nodes 2
  await_job parts
  for part in 0 1; do
    read -ra times < <(account_of parts JobID,UserCPU,SystemCPU | sed -n "s/.*\.0+$part|//p" | sum_times)
    assert_matches_ledger part$part.ledger "${times[@]}"
  done
}

@test "the interactive step of salloc is measured" {
  # shellcheck disable=SC2016
  printf '%s\n' 'echo $SLURM_JOB_ID >shell.id; cputally-workload shell.ledger unwaited 0.05 0.4; exit' |
    SHELL=/bin/sh as-user script --quiet --return --command 'salloc --job-name shell' /dev/null
  assert_exact shell
  assert_equal "$(journal_lines "$(id_of shell)" | jq -r .step)" interactive
}

@test "steps that run side by side are kept apart" {
  submit steps 'srun --exact -n 1 -J one cputally-workload one.ledger unwaited 0.5 0 &
    srun --exact -n 1 -J two cputally-workload two.ledger unwaited 0 0.2; wait' --ntasks 2 --nodes 1
  await_job steps
  for step in one two; do
    read -ra times < <(account_of steps JobName,UserCPU,SystemCPU | sed -n "s/^$step|//p" | sum_times)
    assert_matches_ledger $step.ledger "${times[@]}"
  done
}

@test "a record that Slurm's polls have lifted above the truth is brought down" {
  # A poll sees a whole second in the child. wait3 then adds the parent's fraction to that second,
  # although the poll had counted it too.
  submit lifted 'burn stay 0.3 0 & exec cputally-workload lifted.ledger halves 1.6 0'
  await_ready lifted 2
  wait_until 60 has_been_polled lifted
  kill -KILL "$(tail -n 1 lifted.ledger.ready)"
  assert_exact lifted
  journal_lines "$(id_of lifted)" | jq -e '.scheduler_total_seconds > .total_seconds + 0.3'
}

@test "the files are replaced while a job runs" {
  submit upgraded '(burn halves 0.05 0.3 &) | cat; srun burn unwaited 0.3 0'
  await_ready upgraded
  for file in "$(readlink -f "$(installed_library)")" $(module_file '*.so'); do
    cp "$file" "$file.new"
    mv "$file.new" "$file"
  done
  let_go upgraded
  assert_exact upgraded
}

@test "a process that outlives its step holds no cgroup" {
  submit survivor 'setsid burn leftover 0.3 0' --nodelist node1
  assert_exact survivor
  wait_until 30 is_tidy 1
}

@test "what a killed slurmstepd leaves is swept up, and a live job is not" {
  submit living '(burn halves 0.3 0.05 &) | cat' --nodelist node1
  submit crashed 'exec burn stay 0.05 0.3' --nodelist node1
  await_ready living
  await_ready crashed
  task=$(<crashed.ledger.ready)
  stepd=$(awk '/^PPid/ { print $2 }' "/proc/$task/status")
  kill -KILL "$stepd" "$task"
  wait_until 30 is_gone "$stepd"
  sweep_node 1
  journal_lines "$(id_of crashed)" | jq -e '.quality == "partial" and .gap == "never_ended"'
  assert_equal "$(journal_lines "$(id_of living)")" ''
  let_go living
  assert_exact living
  wait_until 30 is_tidy 1
  scancel "$(id_of crashed)"
}
