# machines: v2 | v1 hybrid
# A scheduler's daemon as a service of a real systemd, which believes that it owns the cgroup tree.

load guest

setup() { enter_scratch; }

teardown() {
  systemctl kill --signal KILL toy 2>/dev/null || true
  systemctl stop toy
}

# start_daemon SETTING...: the daemon runs the script JOB for each line JOB that it is sent.
start_daemon() {
  mkfifo requests
  cat >daemon <<'END'
while read -r job; do cputally-shepherd "$job" root bash "$job" >"$job.result" 2>"$job.log" & done
END
  printf '%s\n' '[Service]' "WorkingDirectory=$PWD" 'ExecStart=/bin/sh -c "exec sh daemon <>requests"' \
    OOMPolicy=continue "$@" >/run/systemd/system/toy.service
  systemctl daemon-reload
  systemctl start toy
}

# submit JOB SCRIPT
submit() { echo "$2" >"$1" && echo "$1" >requests; }

await() { wait_until 30 test -s "$1.result" || { cat "$1.log" && false; }; }

jobs_stay_across_reload_and_restart() {
  local pid groups daemon
  start_daemon KillMode=process "$@"
  submit long 'exec cputally-workload ledger halves 0.6 0.4'
  wait_until 20 is_ready ledger
  pid=$(<ledger.ready) groups=$(<"/proc/$pid/cgroup") daemon=$(systemctl show -P MainPID toy)
  grep '^0::.*/cputally/toy-long/' <<<"$groups"
  systemctl daemon-reload
  # Starting a unit after a reload is what makes systemd go over its neighbours' cgroups again.
  systemd-run --quiet -p CPUWeight=50 -p IOWeight=50 true
  assert_equal "$(grep ^0:: "/proc/$pid/cgroup")" "$(grep ^0:: <<<"$groups")"
  systemctl daemon-reexec
  systemctl restart toy
  [[ $(systemctl show -P MainPID toy) != @(0|"$daemon") ]]
  assert_equal "$(grep ^0:: "/proc/$pid/cgroup")" "$(grep ^0:: <<<"$groups")"
  touch ledger.go
  await long
  assert_measured long.result ledger
  submit next 'exec cputally-workload next.ledger plain 0.3 0'
  await next
  assert_measured next.result next.ledger
}

limits_bind_jobs() {
  local elapsed
  start_daemon MemoryMax=40M CPUQuota=50% TasksMax=16 "$@"
  systemctl daemon-reload
  submit small 'exec dd if=/dev/zero of=/dev/null bs=4M count=1'
  submit large 'exec dd if=/dev/zero of=/dev/null bs=80M count=1'
  await small && await large
  assert_equal "$(jq -sc 'map([.is_final, .signal])' small.result large.result)" '[[true,0],[true,9]]'

  # The daemon, the shepherd and the job's first process leave room for thirteen more.
  submit forks "exec dash -c 'for i in $(echo {1..30}); do sleep 900 & echo >>started; done'"
  await forks
  assert_equal "$(wc -l <started)" 13
  systemctl restart toy

  submit busy 'TIMEFORMAT=%R; time cputally-workload ledger plain 0.6 0'
  await busy
  assert_measured busy.result ledger
  elapsed=$(<busy.log)
  assert_that "$elapsed > 1"
}

@test "jobs stay in our cgroups across daemon-reload and a restart, without Delegate" {
  jobs_stay_across_reload_and_restart Delegate=no
}

@test "jobs stay in our cgroups across daemon-reload and a restart, with Delegate=yes" {
  jobs_stay_across_reload_and_restart Delegate=yes
}

@test "the service's memory, task and CPU limits bind its jobs, without Delegate" {
  limits_bind_jobs Delegate=no
}

@test "the service's memory, task and CPU limits bind its jobs, with Delegate=yes" {
  limits_bind_jobs Delegate=yes
}

@test "stopping the service ends its jobs, and the next daemon sweeps up after them" {
  start_daemon
  submit stopped 'exec cputally-workload ledger stay 0.2 0'
  wait_until 20 is_ready ledger
  systemctl stop toy
  wait_until 10 is_gone "$(<ledger.ready)"
  systemctl start toy
  touch -d '1 min ago' /run/cputally/lock
  submit next true
  await next
  assert_equal "$(jq -r 'select(.job == "stopped") | .quality' /var/log/cputally/journal.jsonl)" partial
  assert_equal "$(ls /run/cputally/jobs)" ''
}
