# machines: | v1 v2
# cluster: CLUSTER_SLURM_CONF=JobAcctGatherType=jobacct_gather/cgroup;ProctrackType=proctrack/cgroup;PrologFlags=Contain CLUSTER_SLURM_CGROUP_CONF=IgnoreSystemd=yes --nodes 1
# Slurm makes the cgroups, and we only read them. Its plugins need the memory controller.

load ../../scheduler/slurm/slurm

# step_record NAME STEP: "USER SYSTEM" from sacct's line for that step.
step_record() { account_of "$1" JobID,UserCPU,SystemCPU | sed -n "s/^[0-9]*\.$2|//p" | sum_times; }

# assert_step NAME STEP LEDGER: the record is true, and is the one that we wrote.
assert_step() {
  local user system line
  await_job "$1"
  line=$(journal_lines "$(id_of "$1")" | jq -c --arg step "$2" 'select(.step == $step)')
  read -r user system < <(step_record "$1" "$2")
  echo "$line"
  assert_matches_ledger "$3" "$user" "$system"
  assert_equal "$(jq -c '[.quality, .recorded]' <<<"$line")" '["final",true]'
}

setup_file() {
  enter_job_directory
  submit plain 'exec burn plain 0.7 0.2'
  submit leftover 'burn leftover 0.2 0.7'
  submit cancelled 'burn stay 0.7 0.2; echo end'
  submit srun_plain 'srun burn unwaited 0.3 0.1' --ntasks 2
  submit srun_leftover 'srun burn leftover 0.2 0.7'
  submit srun_cancelled 'srun sh -c "burn stay 0.2 0.7; echo end"'
  await_ready cancelled && await_ready srun_cancelled
  scancel "$(id_of cancelled)" "$(id_of srun_cancelled)"
}

@test "Slurm's cgroups: a plain batch step" { assert_step plain batch plain.ledger; }
@test "Slurm's cgroups: a batch step with a leftover" { assert_step leftover batch leftover.ledger; }
@test "Slurm's cgroups: a cancelled batch step" { assert_step cancelled batch cancelled.ledger; }
@test "Slurm's cgroups: an srun step of two tasks" { assert_step srun_plain 0 srun_plain.ledger; }
@test "Slurm's cgroups: an srun step with a leftover" { assert_step srun_leftover 0 srun_leftover.ledger; }
@test "Slurm's cgroups: a cancelled srun step" { assert_step srun_cancelled 0 srun_cancelled.ledger; }

@test "Slurm's cgroups: a leftover that burns until Slurm kills it" {
  submit busy "burn spin 0.3 0.1 & until [ -e busy.ledger.ready ]; do sleep 0.5; done"
  assert_step busy batch busy.ledger
}

@test "Slurm's cgroups: a user's cputally jobs shows each step, and we made no cgroup" {
  local user system
  submit listed 'srun burn halves 0.4 1.2'
  await_ready listed
  as-user cputally jobs --steps --format json | tee listed.json
  let_go listed
  assert_equal "$(jq -c --arg job "$(id_of listed)" \
    'map(select(.job == $job) | [.user, (.steps | map(.step) | sort)])' listed.json)" \
    "[[\"$CLUSTER_USER\",[\"0\",\"batch\",\"extern\"]]]"
  read -r user system < <(jq -r --arg job "$(id_of listed)" '.[] | select(.job == $job) | .steps[] |
    select(.step == "0") | [.user_seconds, .system_seconds] | @tsv' listed.json)
  echo 'half 0.2 0.6' >half.ledger
  assert_matches_ledger half.ledger "$user" "$system"
  assert_step listed 0 listed.ledger
  assert_equal "$(find /sys/fs/cgroup -name 'slurm-*')" ''
}

# adopted NAME KIND: su stands in for sshd, as the program that calls pam_slurm_adopt.
adopted() {
  printf '%s\n' 'auth required pam_permit.so' 'account required pam_slurm_adopt.so service=su' \
    'session required pam_permit.so' >/etc/pam.d/su
  submit "$1" 'burn halves 0 0'
  await_ready "$1"
  su --shell /usr/bin/cputally-workload "$CLUSTER_USER" "$PWD/$1.ssh" "$2" 0.2 0.7 >"$1.log" 2>&1 3>&- &
}

only_on_v2() { [[ $CPUTALLY_VM == v2 ]] || skip "on v1 the extern step is left to Slurm"; }

@test "Slurm's cgroups: the extern step has an adopted session's time on v2, and Slurm's figure on v1" {
  adopted session unwaited
  wait $!
  let_go session
  if [[ $CPUTALLY_VM == v2 ]]; then
    assert_step session extern session.ssh
  else
    # Slurm removes the step's v1 cgroup before it calls any hook.
    await_job session
    assert_equal "$(journal_lines "$(id_of session)" | jq -r .step)" batch
  fi
}

@test "Slurm's cgroups: the extern step has what an adopted session left running" {
  only_on_v2
  adopted abandoned leftover
  wait $!
  let_go abandoned
  assert_step abandoned extern abandoned.ssh
}

@test "Slurm's cgroups: the extern step of a cancelled job has a session that was still open" {
  only_on_v2
  adopted open stay
  wait_until 60 is_ready open.ssh
  scancel "$(id_of open)"
  assert_step open extern open.ssh
}

@test "Slurm's cgroups: nothing was logged, no state is left, and the node is in service" {
  assert_equal "$(grep cputally: "$(node-log 1)")" ''
  assert_equal "$(ls /run/cputally/jobs)" ''
  wait_until 60 cluster-call cluster_is_ready
}
