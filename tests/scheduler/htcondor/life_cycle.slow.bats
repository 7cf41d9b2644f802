#!/usr/bin/env bats
# cluster: CLUSTER_HTCONDOR_NO_CGROUPS=node2 --nodes 2 --cgroups v2
# shellcheck disable=SC2016,SC2154 # jobs expand their own scripts; pool.bash sets $nodes
load pool

site=/etc/condor/config.d/30-test.conf

setup() { enter_job_directory; }
teardown() { rm -f $site; }
teardown_file() { remove_all_jobs; }

# Not on node1: with cgroups of its own, 23.9.6 cannot start any job in a PID namespace.
@test "a job in a PID namespace of its own is measured, and keeps its status" {
  echo 'USE_PID_NAMESPACES = true' >$site
  submit alone node2 'echo $$; (burn daemon 0.3 0); kill -USR1 $$'
  assert_figure recorded alone
  assert_that "$(<alone.out) < 10"
  assert_equal "$(recorded alone ExitBySignal ExitSignal)" 'true 10'
}

@test "a job keeps its figure and its run across a restart of the schedd" {
  submit reconnected node2 'burn halves 0.4 0'
  wait_until 60 is_queued_with reconnected 'CpuTallyUserSeconds > 0.1'
  _CONDOR_THROWAWAY_ROLE=-manager condor_restart -fast -schedd
  wait_until 120 has_event reconnected 023
  touch reconnected.go
  assert_figure recorded reconnected
  assert_equal "$(recorded reconnected 'CpuTallyStartDate == JobCurrentStartDate')" true
}

@test "a parallel job's figure is marked as one node's share" {
  printf '%s\n' 'DedicatedScheduler = "DedicatedScheduler@node1"' 'STARTD_ATTRS = DedicatedScheduler' >$site
  reconfigure_nodes
  submit parallel node1 'sleep 2' 'universe = parallel' 'machine_count = 2'
  wait_until 180 is_recorded parallel
  assert_equal "$(recorded parallel CpuTallyQuality CpuTallyNote)" "partial only a lower bound: it is one node's share"
}

@test "200 short jobs each have a final figure, and leave no process or cgroup but one" {
  for node in "${nodes[@]}"; do
    as-user condor_submit executable=/bin/true transfer_executable=false batch_name=many \
      "requirements=Machine == \"$node\"" - <<<'queue 100'
  done
  are_done() { [[ -z $(condor_q -all -constraint 'JobBatchName == "many"' -af ProcId) ]]; }
  wait_until 400 are_done
  assert_equal "$(condor_history -constraint 'JobBatchName == "many"' -af CpuTallyQuality | sort | uniq -c | xargs)" '200 final'
  [[ -z $(pgrep '^htcondor-') ]]
  submit last node2 true
  await_record last
  assert_equal "$(on-node 2 find /sys/fs/cgroup -name '*slot*' | wc -l)" 1
}
