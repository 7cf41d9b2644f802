# machines: | v1 v2
# cluster: --nodes 1
# HTCondor makes its jobs' cgroups, with the real memory controller.

load ../../scheduler/htcondor/pool

setup_file() {
  enter_job_directory
  # shellcheck disable=SC2016 # the job expands it
  submit unwaited node1 'cat /proc/self/cgroup >"$ledger.groups"; burn unwaited 1.2 0.3'
  submit greedy node1 'exec tail /dev/zero' 'request_memory = 128'
}

setup() { enter_job_directory; }

@test "HTCondor: unwaited children are exact, from HTCondor's cgroup" {
  assert_figure recorded unwaited
  echo "# RemoteUserCpu and RemoteSysCpu: $(recorded unwaited RemoteUserCpu RemoteSysCpu)" >&3
  grep -E '^(0:|[0-9]+:cpu,cpuacct):.*_slot1_' unwaited.groups
  assert_equal "$(grep cputally unwaited.groups)" ''
}

@test "HTCondor: a job that outgrows request_memory is still held" {
  wait_until 60 is_queued_with greedy 'JobStatus == 5'
  queued greedy HoldReason | grep -i memory
}
