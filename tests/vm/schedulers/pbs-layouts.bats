# machines: | v1 v2
# cluster: --nodes 1
# OpenPBS alone, and then with its own cgroups hook as shipped, which needs memory and cpuset.

load ../../scheduler/pbs/pbs

setup() { enter_job_directory; }

enable_stock_hook_as_shipped() {
  qmgr -c 'set hook pbs_cgroups enabled=true'
  await_hooks
  node-daemon stop 1
  node-daemon start 1
  wait_until 60 test -d /sys/fs/cgroup/memory/pbs_jobs.service/jobid
  await_nodes
  await_hooks
}

# cancelled_job NAME: leaves the job's cgroups in NAME.groups.
cancelled_job() {
  submit_workload "$1" stay 1.2 0.3
  await_ready "$1"
  cp "/proc/$(<"$1.ledger.ready")/cgroup" "$1.groups"
  qdel "$(id_of "$1")"
}

@test "PBS alone: a deleted job is exact, from a v2 group of ours" {
  cancelled_job alone
  assert_exact alone
  grep '^0::.*/cputally/pbs-' alone.groups
}

@test "PBS with its stock hook: unwaited and deleted jobs are exact, from the hook's cgroups" {
  [[ $CPUTALLY_VM == v1 ]] || skip "the stock hook needs v1"
  enable_stock_hook_as_shipped
  submit_workload unwaited unwaited 0.3 1.2
  assert_exact unwaited
  cancelled_job deleted
  assert_exact deleted
  assert_equal "$(grep -cE ":(cpu,cpuacct|memory|cpuset):/pbs_jobs.service/jobid/$(id_of deleted)" \
    deleted.groups)" 3
  assert_equal "$(grep cputally deleted.groups)$(our_lines unwaited 1)$(our_lines deleted 1)" ''
  wait_until 30 test ! -e "/sys/fs/cgroup/cpuacct/pbs_jobs.service/jobid/$(id_of deleted)"
  await_nodes
}
