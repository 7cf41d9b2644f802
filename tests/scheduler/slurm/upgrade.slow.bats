#!/usr/bin/env bats
# cluster: CLUSTER_SLURM_OLD_MODULE=1 --suite trixie --nodes 2 --stock
# Slurm has been upgraded to Debian 13's, and the module for Debian 12's is still enabled.

bats_require_minimum_version 1.5.0
load slurm

setup_file() { cputally setup slurm --print >/etc/slurm/plugstack.conf; }

@test "with the old module, jobs run and keep Slurm's figures, and Slurm complains" {
  submit stale 'burn unwaited 0.3 0; echo out; exit 3'
  assert_left_to_slurm stale
  assert_equal "$(<stale.out)" out
  assert_equal "$(account_of stale ExitCode -X)" 3:0
  run -0 as-user srun echo out
  [[ $output == *Incompatible* && ${lines[-1]} == out ]]
}

@test "doctor and setup name both releases" {
  run -1 cputally doctor
  [[ $(xargs -0 <<<"$output" | tr -s ' \n' ' ') == *'built for Slurm 22.05, and this host has 24.11'* ]]
  run -1 cputally setup slurm
  [[ $output == *22.05*24.11* ]]
}

@test "setup --remove silences the complaint" {
  cputally setup slurm --remove
  assert_equal "$(as-user srun echo out 2>&1)" out
}

@test "the rebuilt module works without a restart" {
  cluster-call install_matching_module
  cputally setup slurm
  cputally doctor
  run_workloads
  # shellcheck disable=SC2154 # from jobs.bash
  for workload in "${workloads[@]}"; do
    name=${workload%%:*}
    assert_exact "$name" "$([[ $name == threads ]] && echo 15 || echo 5)"
  done
  assert_journal_matches_ledger "$(id_of nodes)" nodes.ledger 3
}
