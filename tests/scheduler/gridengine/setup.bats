#!/usr/bin/env bats
# cluster: --nodes 2 --stock
# One story, in order: a site with hooks of its own enables cputally on node 1, and removes it.
# shellcheck disable=SC2154 # gridengine.bash sets stubs

load gridengine

# site_script NAME <BODY
site_script() { { echo '#!/bin/sh' && cat; } | install -m 755 /dev/stdin "$1"; }

configuration() {
  qconf -sconf global && qconf -sconfl && qconf -sc && qconf -sq all.q,other.q
}

sensor_is_gone() { [[ $(qconf -se node1) != *cputally_* ]]; }

setup_file() {
  enter_job_directory
  install -m 666 /dev/null trail
  for hook in prolog epilog queue-epilog; do
    site_script $hook <<<"echo \$JOB_NAME $hook >>$PWD/trail"
  done
  site_script shepherd <<EOS
echo \$(sed -n s/^job_name=//p config) shepherd >>$PWD/trail
exec /usr/lib/gridengine/sge_shepherd -bg
EOS
  site_script sensor <<'EOS'
while read -r line && [ "$line" != quit ]; do printf 'begin\n%s:site_value:42\nend\n' "$HOST"; done
EOS
  qconf -sconf | grep -vE '^(prolog|epilog|shepherd_cmd|load_sensor) ' >global
  printf '%s\n' "prolog $PWD/prolog" "epilog root@$PWD/epilog" "shepherd_cmd $PWD/shepherd" \
    "load_sensor $PWD/sensor" >>global
  qconf -Mconf global
  qconf -mattr queue epilog "$PWD/queue-epilog" other.q
  configuration >before
}

setup() { enter_job_directory; }

teardown() { heal_faults; }

@test "doctor says that it is not enabled, and how to enable it" {
  run cputally doctor --quick
  assert_equal "$status" 1
  [[ $output == *'cputally setup gridengine'* ]]
}

@test "--dry-run and --print change nothing" {
  cputally setup gridengine --dry-run | grep '^Would: set shepherd_cmd'
  cputally setup gridengine --print | grep '^cputally_non_job_1m .* DOUBLE'
  configuration | diff before -
  [[ ! -e $stubs ]]
}

@test "while a job from before setup runs, the loads are unknown; it keeps its own figure" {
  submit early -q all.q@node1 <<<"(cputally-workload $PWD/early.ledger halves 0.3 0 &) | cat"
  await_ready early
  cputally setup gridengine
  wait_until 60 pgrep -f '^/usr/bin/cputally sensor'
  spool=$(dirname "$(node-log 1)")
  assert_equal "$(echo | env -C "$spool" "$stubs/node1/sensor" 2>&1 | xargs)" \
    'cputally: the load is unknown: a running job is not measured begin end'
  assert_equal "$(readlink "/proc/$(pgrep -f '^/usr/bin/cputally sensor')/cwd")" "$spool"
  touch early.ledger.go
  assert_stock_figure early
}

@test "setup takes effect without a restart, and a second run changes nothing" {
  wait_until 60 load_is node1 cputally_non_job_1m '>= 0'
  cputally setup gridengine | grep -x 'Nothing to change.'
  cputally doctor --quick
}

@test "the site's shepherd_cmd, prolog, epilogs and sensor still run, once each" {
  submit_workload global unwaited 0.5 0.1 -q all.q@node1
  submit_workload override unwaited 0.1 0.5 -q other.q@node1
  assert_exact global
  assert_exact override
  assert_equal "$(sed -n 's/^global //p' trail | xargs)" 'shepherd prolog epilog'
  assert_equal "$(sed -n 's/^override //p' trail | xargs)" 'shepherd prolog queue-epilog'
  qconf -se node1 | grep -q site_value=42
}

@test "a host that was not set up keeps Grid Engine's figures" {
  submit_workload elsewhere unwaited 0.3 0 -q all.q@node2
  assert_stock_figure elsewhere
}

@test "a job that the site's prolog moves to another cgroup gets no figure of ours" {
  origin=$(cgroups_of_ours 1 | grep -m 1 '/v2/.*/cputally$') || skip 'our groups are not in cgroup2'
  mover=$(findmnt -nf -t cgroup2 -o TARGET)${origin#*/node1}
  site_script mover <<<"echo \$PPID >${mover%/cputally}/cgroup.procs"
  qconf -mattr queue prolog "root@$PWD/mover" other.q
  on_heal qconf -mattr queue prolog NONE other.q
  submit_workload moved unwaited 0.3 0 -q other.q@node1
  await moved
  journal_lines "$(id_of moved)" | jq -e '.quality == "partial" and (.recorded | not)'
}

@test "doctor notices a new queue, and setup gives it its loads" {
  cluster-call gridengine_add_queue new.q 'seq_no 2'
  on_heal qconf -dq new.q
  run cputally doctor --quick
  assert_equal "$status" 1
  cputally setup gridengine
  wait_until 60 load_is node1 cputally_5m_new.q '== 0'
}

@test "--remove spares a running job, and keeps the sensor while a threshold needs it" {
  submit_workload running halves 0.5 0.1 -q all.q@node1
  await_ready running
  qconf -mattr queue load_thresholds cputally_non_job_5m=50 other.q
  on_heal qconf -rattr queue load_thresholds NONE other.q
  cputally setup gridengine --remove | grep 'sensor and the complexes stay'
  submit_workload after unwaited 0.3 0 -q other.q@node1
  touch running.ledger.go
  assert_exact running
  assert_stock_figure after
}

@test "--remove then restores the site's configuration, and its folder can go" {
  cputally setup gridengine --remove
  wait_until 60 sensor_is_gone
  cputally setup gridengine --remove
  configuration | diff before -
  cputally setup gridengine --remove | grep -x 'Nothing to change.'
  rm -r "$stubs"
  submit last -q all.q@node1 <<<true
  await last
  assert_equal "$(sed -n 's/^last //p' trail | xargs)" 'shepherd prolog epilog'
  assert_queues_in_service
}
