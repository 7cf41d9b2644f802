# machines: | v1
# cluster: CLUSTER_SLURM_CONF=ProctrackType=proctrack/cgroup;TaskPlugin=task/cgroup CLUSTER_SLURM_CGROUP_CONF=ConstrainRAMSpace=yes --nodes 1
# Slurm confines its jobs but makes them no cpuacct group, so slurmstepd needs the private cgroup2.

load ../../scheduler/slurm/slurm

@test "Slurm without a cpuacct group: a cancelled job is exact, and stays in Slurm's v1 groups" {
  submit cancelled 'burn stay 0.7 0.2; echo end' --mem 100
  await_ready cancelled
  cp "/proc/$(<cancelled.ledger.ready)/cgroup" groups
  scancel "$(id_of cancelled)"
  assert_exact cancelled
  grep ':memory:/slurm.*/step_batch' groups
  grep ':freezer:/slurm.*/step_batch' groups
  grep ':cpu,cpuacct:/$' groups
  grep '^0::/cputally/slurm-' groups
}

@test "Slurm without a cpuacct group: unwaited children are exact" {
  submit unwaited 'exec burn unwaited 0.2 0.7' --mem 100
  assert_exact unwaited
  assert_equal "$(grep cputally: "$(node-log 1)")" ''
}
