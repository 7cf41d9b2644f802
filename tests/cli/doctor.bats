#!/usr/bin/env bats
bats_require_minimum_version 1.5.0
load ../support/private_node

setup() {
  start_node v2 || skip "needs root and cgroup2"
  cd "$(node_file /run/work)" || return
  : >site.yaml
}
teardown() { cd / && stop_node; }

doctor() { inside cputally doctor --config site.yaml "$@"; }

# answer CHECK [OPTION...]: "VERDICT: TEXT" for each of that check's findings.
answer() { doctor --format json "${@:2}" | jq -r --arg check "$1" '.[] | select(.check == $check) | "\(.verdict): \(.text)"'; }

# apply_fix CHECK: runs the command that doctor gives for it.
apply_fix() {
  inside sh -c "$(doctor --quick --format json | jq -r --arg check "$1" 'map(select(.check == $check))[0].fix')"
}

everything() { inside find /sys/fs/cgroup /run /var/log \( -type d -o ! -path '/sys/*' \) -printf '%p %i\n'; }

# journal_line JOB QUALITY RECORDED
journal_line() {
  mkdir -p "$(node_file /var/log/cputally)"
  printf '{"cputally":1,"scheduler":"slurm","job":"%s","quality":"%s","gap":"left_cgroup","recorded":%s}\n' \
    "$@" >>"$(node_file /var/log/cputally/journal.jsonl)"
}

@test "a sound node passes in a few lines, reads the 0.3 s it burns, and keeps nothing" {
  local before
  before=$(everything)
  run -0 doctor
  assert_that "$(wc -L <<<"$output") <= 80 && ${#lines[@]} < 15"
  assert_that "($(awk '/^ok +test load/ { print $(NF - 3) + $(NF - 1) }' <<<"$output") - 0.31) ^ 2 < 0.03 ^ 2"
  assert_equal "$(everything)" "$before"
}

@test "the burn is read right in v1 too" {
  cd / && stop_node
  start_node hybrid || skip "needs cpuacct"
  [[ $CLUSTER_V1_CONTROLLERS == cpuacct ]] || skip "needs cpuacct mounted alone"
  grep -qa libcgroup.so "$CPUTALLY_BUILD/bin/cputally" || skip "built without libcgroup"
  echo 'hierarchy: v1' >"$(node_file /run/work/site.yaml)"
  [[ $(answer 'test load') == ok:* ]]
}

@test "--quick burns nothing, and an ordinary user gets a warning for the burn" {
  assert_equal "$(answer 'test load' --quick)" ''
  run -0 inside_as 65534 cputally doctor --config /dev/null
  [[ $output == *'warn  test load'*'fix: sudo cputally doctor'* ]]
}

@test "a broken configuration fails with its line, and the rest is still checked" {
  printf 'journal: off\nintervall: 5\n' >site.yaml
  run -1 doctor --quick
  [[ $output == FAIL*site.yaml:2*intervall*'ok    cgroups'* ]]
}

@test "a node that hosts leaves out is a warning" {
  echo 'hosts: [some-other-host]' >site.yaml
  run -0 doctor --quick
  [[ $output == *'"hosts" leaves'* ]]
}

@test "read-only cgroups fail, and the fix mends them" {
  inside mount -o remount,bind,ro /sys/fs/cgroup
  run -1 doctor
  [[ $output == *'FAIL  permissions'*'FAIL  test load'* ]]
  apply_fix permissions
  run -0 doctor
}

@test "no hierarchy fails" {
  inside umount /sys/fs/cgroup
  run -1 doctor
  [[ $output == *'FAIL  cgroups'*'fix: mount'* ]]
}

@test "state that anyone can write fails, and the fix mends it" {
  inside mkdir -m 777 /run/cputally
  run -1 doctor --quick
  apply_fix permissions
  run -0 doctor --quick
}

@test "nohz_full is a warning" {
  inside mount -t tmpfs tmpfs /sys/devices/system/cpu
  echo 2-7 >"$(node_file /sys/devices/system/cpu/nohz_full)"
  [[ $(answer nohz_full --quick) == 'warning: on for CPUs 2-7'* ]]
}

@test "the journal's latest lines tell whether records are corrected" {
  journal_line 1 final true
  [[ $(answer journal --quick) == 'ok: 1 of the latest 1 slurm'* ]]
  journal_line 2 final false
  printf '{"cputally":1,"sched\n' >>"$(node_file /var/log/cputally/journal.jsonl)"
  [[ $(answer journal --quick) == 'warning: '*'job 2 is not in'* ]]
  journal_line 3 final true
  for job in 4 5 6 7; do journal_line $job partial false; done
  [[ $(answer journal --quick) == 'warning: 4 of the latest 7 '*'left its cgroup' ]]
}

@test "an unrecorded figure is no fault with correct_totals off, or under Torque" {
  journal_line 1 final false
  sed -i s/slurm/torque/ "$(node_file /var/log/cputally/journal.jsonl)"
  [[ $(answer journal --quick) == 'ok: 0 of the latest 1 '* ]]
  journal_line 2 final false
  [[ $(answer journal --quick) == warning:* ]]
  echo 'correct_totals: false' >site.yaml
  [[ $(answer journal --quick) == 'ok: '*'correct_totals is off' ]]
}

@test "a journal that is a pipe, or on a full disk, fails without a wait" {
  inside mkdir /var/log/cputally
  inside mkfifo /var/log/cputally/journal.jsonl
  run -1 doctor --quick
  apply_fix journal
  run -0 doctor --quick
  inside mount -t tmpfs -o size=4k tmpfs /var/log/cputally
  head -c 4096 /dev/zero >"$(node_file /var/log/cputally/filler)"
  [[ $(answer journal --quick) == 'failure: '*'No space left'* ]]
}

@test "leftovers are found and cleared, and a running job is left alone" {
  start_job cputally/pbs-1/run-1 65534 sleep infinity
  inside mkdir -p /sys/fs/cgroup/{cputally/pbs-2/run-1,cputally-run-9/run-,cputally-metrics.service} \
    /run/cputally/jobs
  printf '{"version":1,"scheduler":"pbs","job":"3","boot":"%s","keeper_path":"/run/gone","start_ms":1}' \
    "$(</proc/sys/kernel/random/boot_id)" >"$(node_file /run/cputally/jobs/pbs-3.json)"
  run answer leftovers --quick
  [[ $output == 'warning: 1 job has ended'*'warning: no job is behind'*'or 1 more' ]]
  assert_equal "$(answer leftovers --clean)" 'ok: none'
  assert_equal "$(inside find /sys/fs/cgroup -type d -path '*cputally*' -printf '%f\n' | sort | xargs)" \
    'cputally cputally-metrics.service pbs-1 run-1'
  assert_equal "$(inside jq -r .gap /var/log/cputally/journal.jsonl)" never_ended
}

@test "a capture replays to the same figures, as it is or unpacked" {
  cd / && stop_node
  start_node hybrid || skip "needs cpuacct"
  start_job unified/slurmstepd.scope/job_7/step_0/user 65534 cputally-workload a stay 0.1 0.05
  start_job "$CLUSTER_V1_CONTROLLERS/torque/8.s" 65534 cputally-workload b stay 0.1 0.05
  wait_until 60 is_ready "$(node_file /run/work/a)"
  wait_until 60 is_ready "$(node_file /run/work/b)"
  figures() { inside cputally jobs --steps --format json "$@" | jq -c 'map([.job, .user_seconds, .system_seconds, .steps])'; }
  replays() {
    inside cputally doctor --config /dev/null --quick --capture node.tar.gz &&
      [[ $(figures --cgroup-root node.tar.gz) == "$(figures)" ]]
  }
  wait_until 10 replays
  inside sh -c 'mkdir copy && tar -xf node.tar.gz -C copy && grep -q cgroups copy/doctor.txt'
  assert_equal "$(figures --cgroup-root copy)" "$(figures)"
  assert_equal "$(figures | jq length)" 2
}
