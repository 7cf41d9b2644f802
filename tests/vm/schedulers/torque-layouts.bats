# machines: | v1 v2
# cluster: CLUSTER_TORQUE_CPUS=1 --nodes 1
# Built with --enable-cgroups, Torque gets the five real controllers that it asks for. Built
# without, its jobs must join a group of ours, which on v1 is in the private cgroup2.

load ../../scheduler/torque/torque

setup() {
  need_plugin
  enter_job_directory
}

# A job's login shell is in no ledger, and costs ten times as much under emulation.
setup_file() { : >/etc/profile; }

@test "Torque: unwaited children are exact, and so is a task that MoM starts" {
  submit tasks <<<"cputally-workload $PWD/tasks unwaited 0.1 0.9
    pbsdsh cputally-workload $PWD/tasks plain 0.6 0
    times >shell.times"
  await_end tasks
  # The shell and pbsdsh are part of the job too.
  tr -d s <shell.times | awk -F '[m ]' '{ print "shell" NR, $2, $4 }' >>tasks
  assert_recorded tasks
}

@test "Torque: a deleted job is exact, from Torque's cgroup if it makes one and else from ours" {
  burn deleted stay 1.2 0.3
  wait_until 120 is_ready deleted
  cp "/proc/$(<deleted.ready)/cgroup" groups
  qdel "$(id_of deleted)"
  assert_recorded deleted
  if has_own_cgroups; then
    assert_equal "$(grep -cE ':(cpu,cpuacct|memory):/torque/' groups)" 2
    assert_equal "$(grep cputally groups)" ''
  else
    grep '^0::.*/cputally/torque-' groups
  fi
}
