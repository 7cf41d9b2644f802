#!/usr/bin/env bats
# cluster: CLUSTER_SLURM_CONFIGLESS=1 --nodes 2 --stock
# mostly waits
# setup, doctor and the configuration's keys. Node 2 has no Slurm configuration of its own.

bats_require_minimum_version 1.5.0
load slurm

stack=/etc/slurm/plugstack.conf

teardown() {
  cputally setup slurm --remove >/dev/null
  heal_faults
}

node2_has_us() { grep -qs cputally /run/cluster/node2/var/spool/slurmd/conf-cache/plugstack.conf; }
node2_lacks_us() { ! node2_has_us; }

@test "installing changes nothing until setup, and a dry run only prints" {
  run -0 cputally setup slurm --dry-run
  [[ $output == *"Would: add '$(cputally setup slurm --print)' to $stack"* ]]
  [[ ! -e $stack ]]
  submit stock 'burn unwaited 0.3 0'
  assert_left_to_slurm stock
  assert_equal "$(journal_lines "$(id_of stock)")" ''
}

@test "setup reaches a configless node while jobs run, and so does its removal" {
  submit before '(burn halves 0.3 0 &) | cat' --nodelist node2
  await_ready before
  run -0 cputally setup slurm
  [[ $output == *'belongs on the controller'* ]]
  wait_until 60 node2_has_us
  submit during '(burn halves 0.3 0 &) | cat' --nodelist node2
  await_ready during
  cputally setup slurm --remove
  [[ ! -e $stack ]]
  wait_until 60 node2_lacks_us
  submit after 'burn unwaited 0.3 0' --nodelist node2
  let_go before
  let_go during
  assert_left_to_slurm before
  assert_exact during
  assert_left_to_slurm after
}

@test "a configless node sends its administrator to the controller" {
  run -1 on-node 2 cputally setup slurm
  [[ $output == *'run setup there'* ]]
}

@test "the site's lines survive byte for byte, and a second setup changes nothing" {
  set_aside $stack
  printf '# ours\r\ninclude /etc/slurm/plugstack.conf.d/*.conf #\r\n# no line ending' | tee site >$stack
  cputally setup slurm
  run -0 cputally setup slurm
  [[ $output == 'Nothing to change.'* ]]
  submit beside 'burn unwaited 0.3 0' --nodelist node1
  assert_exact beside
  cputally setup slurm --remove
  cmp site $stack
}

@test "with correct_totals off, the record is Slurm's and the journal shows the difference" {
  cputally setup slurm
  configure_cputally <<<'correct_totals: no'
  submit trial 'burn unwaited 0.3 0' --nodelist node1
  assert_left_to_slurm trial
  assert_journal_matches_ledger "$(id_of trial)" trial.ledger 1
  journal_lines "$(id_of trial)" | jq -e '(.recorded | not) and .scheduler_total_seconds < 0.15'
}

@test "a pilot acts on its hosts alone" {
  cputally setup slurm
  wait_until 60 node2_has_us
  configure_cputally <<<'hosts: [node2]'
  mark_log 1
  submit outside 'burn unwaited 0.3 0' --nodelist node1
  submit inside 'burn unwaited 0.3 0' --nodelist node2
  assert_left_to_slurm outside
  assert_exact inside
  assert_equal "$(log_since_mark 1 | grep cputally:)" ''
}

@test "doctor fails until setup, and when the module's files are gone" {
  run -1 cputally doctor
  [[ $output == *'cputally setup slurm'* ]]
  cputally setup slurm
  run -0 cputally doctor
  wait_until 60 node2_has_us
  run -0 on-node 2 cputally doctor
  set_aside "$(module_file slurm_step.so)"
  run -1 cputally doctor
  [[ $output == *slurm_step.so* ]]
}
