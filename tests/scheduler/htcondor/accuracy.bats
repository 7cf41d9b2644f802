#!/usr/bin/env bats
# cluster: CLUSTER_HTCONDOR_NO_CGROUPS=node2 --nodes 2 --cgroups v2
# shellcheck disable=SC2016,SC2154 # jobs expand their own scripts; pool.bash sets $nodes
load pool

setup_file() {
  enter_job_directory
  for node in "${nodes[@]}"; do
    submit "plain-$node" "$node" 'burn plain 0.9 0.1'
    submit "kernel-$node" "$node" 'burn plain 0 0.6' 'should_transfer_files = yes'
    submit "short-$node" "$node" 'burn plain 0.3 0'
    for kind in threads children unwaited daemon leftover; do
      submit "$kind-$node" "$node" "burn $kind 0.6 0"
    done
    for end in removed held killed; do submit "$end-$node" "$node" 'burn stay 0.5 0'; done
    submit "limited-$node" "$node" 'burn stay 0.3 0' 'allowed_job_duration = 10'
    submit "restarted-$node" "$node" '(burn unwaited 0.3 0); echo >>count; [ $(wc -l <count) = 3 ] || exit 85' \
      'checkpoint_exit_code = 85' 'should_transfer_files = yes'
  done
}

setup() { enter_job_directory; }
teardown_file() { remove_all_jobs; }

on_both() { for node in "${nodes[@]}"; do assert_figure recorded "$1-$node" "${2:-5}" || return; done; }

@test "a plain job" { on_both plain; }
@test "a job that works in the kernel, with file transfer" { on_both kernel; }
@test "a job of 0.3 s" { on_both short; }
@test "threads" { on_both threads 15; }
@test "many short children" { on_both children; }
@test "children of a parent that ignores SIGCHLD" { on_both unwaited; }
@test "a detached daemon" { on_both daemon; }
@test "a process left running at the end" { on_both leftover; }

@test "condor_q shows a running job's figure, and condor_history the final one after condor_rm" {
  for node in "${nodes[@]}"; do
    wait_until 60 is_ready "removed-$node"
    wait_until 60 is_queued_with "removed-$node" 'CpuTallyUserSeconds + CpuTallySystemSeconds >= 0.5'
    assert_figure queued "removed-$node" 5 running
    condor_rm "$(id_of "removed-$node")"
  done
  on_both removed
}

@test "a held job has its final figure, and its next run starts from zero" {
  for node in "${nodes[@]}"; do
    job=held-$node
    wait_until 60 is_ready "$job"
    condor_hold "$(id_of "$job")"
    wait_until 60 is_queued_with "$job" 'CpuTallyQuality == "final"'
    assert_figure queued "$job"
    rm "$job" "$job.ready"
    condor_release "$(id_of "$job")"
  done
  for node in "${nodes[@]}"; do
    wait_until 60 is_ready "held-$node"
    condor_rm "$(id_of "held-$node")"
    assert_figure recorded "held-$node"
    assert_equal "$(recorded "held-$node" NumShadowStarts 'CpuTallyStartDate == JobCurrentStartDate')" "2 true"
  done
}

@test "a job stopped at its time limit has its final figure" {
  for node in "${nodes[@]}"; do
    wait_until 60 is_queued_with "limited-$node" 'JobStatus == 5'
    wait_until 30 is_queued_with "limited-$node" 'CpuTallyQuality == "final"'
    assert_figure queued "limited-$node"
  done
}

@test "a self-checkpointing job's starts add up, and nothing of ours is sent home" {
  on_both restarted
  [[ ! -e .cputally && ! -e used ]]
}

@test "the figure of a job that is killed outright never passes for a final one" {
  for node in "${nodes[@]}"; do
    job=killed-$node
    wait_until 60 is_queued_with "$job" 'CpuTallyUserSeconds + CpuTallySystemSeconds >= 0.5'
    condor_qedit "$(id_of "$job")" Requirements false
    condor_vacate_job -fast "$(id_of "$job")"
    wait_until 60 has_event "$job" 004
    assert_figure queued "$job" 5 running
  done
}

@test "the average of cores is the total over the whole run" {
  submit average node1 'date +%s.%N; (burn plain 0.5 0); sleep 2; date +%s.%N'
  await_record average
  read -r cores total < <(recorded average CpuTallyAverageCores 'CpuTallyUserSeconds + CpuTallySystemSeconds')
  elapsed=$(awk 'NR == 1 { first = $1 } END { print $1 - first }' average.out)
  assert_that "$total / $cores >= $elapsed && $total / $cores < $elapsed + 0.5"
}

@test "RemoteUserCpu is HTCondor's own whole number unless the site asks" {
  await_record plain-node1
  assert_equal "$(recorded plain-node1 'RemoteUserCpu == int(RemoteUserCpu)')" true
}

@test "cputally run separates a payload from the rest of its job" {
  submit payload node1 "cputally run --format json -o $PWD/report.json -- cputally-workload \$ledger unwaited 0.4 0"
  await_record payload
  assert_equal "$(jq -r '"\(.scheduler) \(.quality) \(.rest_of_job_total_seconds < 0.1)"' report.json)" "htcondor final true"
  assert_matches_ledger payload "$(jq .user_seconds report.json)" "$(jq .system_seconds report.json)"
}
