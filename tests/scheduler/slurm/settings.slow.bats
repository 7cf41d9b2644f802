#!/usr/bin/env bats
# cluster: --nodes 1
# Other settings of Slurm's, each with its daemons restarted.

load slurm

# restart_slurm LINE...: forgets all jobs, and starts again with these lines in slurm.conf.
restart_slurm() {
  local controller
  [[ -e slurm.conf ]] || cp /etc/slurm/slurm.conf .
  controller=$(</run/cluster/slurmctld.pid)
  node-daemon stop 1
  kill "$controller"
  wait_until 60 is_gone "$controller"
  rm -f /var/spool/slurmctld/job_state*
  printf '%s\n' "$@" | awk -F= '!seen[$1]++' - slurm.conf >/etc/slurm/slurm.conf
  cluster-call cluster_spawn slurmctld slurmctld -D -c -i
  node-daemon start 1
  wait_until 120 cluster-call cluster_is_ready
}

@test "with proctrack/pgid and an extern step, which has no cgroup and is left alone" {
  restart_slurm ProctrackType=proctrack/pgid PrologFlags=Contain FirstJobId=100
  submit grouped 'srun burn daemon 0.05 0.4'
  assert_exact grouped
  account_of grouped JobID | grep -q extern
  assert_journal_matches_ledger "$(id_of grouped)" grouped.ledger 2
  assert_equal "$(grep cputally: "$(node-log 1)")" ''
}

@test "a job id is used again after its first holder's slurmstepd was killed" {
  restart_slurm FirstJobId=200
  submit first 'exec burn stay 0.5 0'
  await_ready first
  # Its process lives on in the cgroup that the next job 200 will be given.
  kill -KILL "$(awk '/^PPid/ { print $2 }' "/proc/$(<first.ledger.ready)/status")"
  restart_slurm FirstJobId=200
  submit second 'burn unwaited 0 0.3'
  assert_equal "$(id_of second)" "$(id_of first)"
  await_job second
  read -ra times < <(recorded second)
  assert_matches_ledger second.ledger "${times[@]}"
  assert_equal "$(journal_lines 200 | jq -sc 'map(.quality)')" '["partial","final"]'
}

@test "with jobacct_gather/none there is no record, and the journal has the figure" {
  restart_slurm JobAcctGatherType=jobacct_gather/none FirstJobId=300
  submit ungathered 'burn plain 0.3 0'
  assert_left_to_slurm ungathered
  assert_journal_matches_ledger "$(id_of ungathered)" ungathered.ledger 1
}
