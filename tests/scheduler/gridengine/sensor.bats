#!/usr/bin/env bats
# The load values, as the qmaster has them. They are read on node 2, where the tests use no CPU.

load gridengine

setup() { enter_job_directory; }

teardown() { heal_faults; }

sensor_pid() {
  local pid
  for pid in $(pgrep -f '^/usr/bin/cputally sensor'); do
    if grep -qzx HOST=node2 "/proc/$pid/environ"; then echo "$pid"; fi
  done | grep .
}

is_alarmed() { qselect -qs a -q "$1"; }

@test "qhost -F shows three averages for each queue, used or not, and for all else" {
  assert_equal "$(qhost -h node2 -F | grep -o 'hl:cputally_[^=]*' | cut -d_ -f2- | sort | xargs)" \
    "$(printf '%s\n' {1,5,15}m_{all,other}.q non_job_{1,5,15}m | sort | xargs)"
}

@test "a job that begins and ends between two reports is its queue's load, and no one else's" {
  ask() { echo >&"${SENSOR[1]}" && sed '/^end$/q' <&"${SENSOR[0]}" >"$1" && echo "$EPOCHREALTIME"; }
  reported() { sed -n "s/^node2:cputally_$1://p" report; }
  coproc SENSOR { on-node 2 cputally sensor gridengine --interval 3600 3>&-; }
  began=$(ask report)
  submit_workload between unwaited 1.6 0.4 -q other.q@node2
  await between
  ended=$(ask report)
  echo quit >&"${SENSOR[1]}"
  # The first report covered half a second more.
  seconds="($ended - $began + 0.5)"
  read -r user system < <(ledger_seconds between.ledger)
  assert_that "($(reported 15m_other.q) * $seconds / ($user + $system) - 1) ^ 2 < 0.15 ^ 2"
  assert_that "$(reported non_job_15m) * $seconds < 0.7"
  [[ $(reported 15m_all.q) == '' || $(reported 15m_all.q) == 0.000 ]]
}

@test "an intruder is non-job load" {
  before=$(load_value node2 cputally_non_job_1m)
  on-node 2 cputally-workload intruder.ledger plain 1.5 0
  # The average weighs the last minute at most, so 1.5 s lift it by about 1.5 / 60 at least.
  wait_until 30 load_is node2 cputally_non_job_1m "> $before + 0.012"
}

@test "a threshold on one queue's load holds back a job in another" {
  submit_workload busy plain 1.5 0 -q all.q@node2
  wait_until 90 load_is node2 cputally_1m_all.q '> 0.01'
  qconf -aattr queue load_thresholds cputally_1m_all.q=0.002 other.q@node2
  qconf -aattr queue complex_values cputally_1m_all.q=0 other.q@node2
  on_heal qconf -purge queue load_thresholds,complex_values other.q@node2
  wait_until 30 is_alarmed other.q@node2
  submit held -q other.q@node2 <<<true
  is_held_back() { qstat -j "$(id_of held)" | grep -q 'overloaded: cputally_1m_all.q='; }
  wait_until 30 is_held_back
  run has_records held 1
  assert_equal "$status" 1
  qconf -mattr queue load_thresholds cputally_1m_all.q=50 other.q@node2
  await held
}

@test "a killed sensor is replaced, unnoticed by sge_execd" {
  killed=$(sensor_pid)
  kill -KILL "$killed"
  is_replaced() { [[ $(sensor_pid) != "$killed" ]] && sensor_pid; }
  wait_until 30 is_replaced
  wait_until 30 load_is node2 cputally_non_job_1m '>= 0'
  assert_equal "$(grep 'load sensor' "$(node-log 2)")" ''
}

@test "without its program the sensor reports nothing, and a queue with a default stays open" {
  qconf -mattr queue load_thresholds cputally_non_job_1m=50 other.q@node2
  qconf -mattr queue complex_values cputally_non_job_1m=0 other.q@node2
  on_heal qconf -purge queue load_thresholds,complex_values other.q@node2
  stopped=$(sensor_pid)
  break_program /usr/bin/cputally missing
  kill "$stopped"
  is_unreported() { [[ $(qconf -se node2) != *cputally_* ]]; }
  wait_until 30 is_unreported
  submit unreported -q other.q@node2 <<<true
  await unreported
  heal_faults
  wait_until 30 load_is node2 cputally_non_job_1m '>= 0'
}

@test "a hanging sensor holds no job back" {
  stopped=$(sensor_pid)
  kill -STOP "$stopped"
  on_heal kill -CONT "$stopped"
  submit unanswered -q all.q@node2 <<<true
  await unanswered
}

@test "with no cgroups to read, the sensor goes on answering and says why once" {
  bats_require_minimum_version 1.5.0
  run --separate-stderr cputally sensor gridengine --cgroup-root /nonexistent <<<$'\n\nquit\n'
  assert_equal "$status $(xargs <<<"$output")" '0 begin end begin end'
  # shellcheck disable=SC2154 # run sets it
  assert_equal "$(grep -c /nonexistent <<<"$stderr")" 1
}
