#!/usr/bin/env bats
# cluster: CLUSTER_HTCONDOR_NO_CGROUPS=node2 --nodes 2 --cgroups v2
# shellcheck disable=SC2016,SC2154 # jobs expand their own scripts; pool.bash sets $nodes
load pool

tally=/usr/libexec/cputally/htcondor-tally

setup() { enter_job_directory; }
teardown() { heal_faults; }
teardown_file() { remove_all_jobs; }

# Each job tells how long after its stub it began.
start_jobs() {
  for node in "${nodes[@]}"; do
    submit "$1-$node" "$node" "echo \$((\$(cut -d' ' -f22 /proc/self/stat) - \$(cut -d' ' -f22 /proc/\$PPID/stat))) >\$ledger.delay
      (burn ${2:-plain} 0.2 0); echo output; exit 3"
  done
}

# assert_unharmed JOB QUALITY NOTE_PATTERN
assert_unharmed() {
  await_record "$1"
  assert_equal "$(<"$1.out")$(<"$1.err") $(recorded "$1" ExitCode NumShadowStarts CpuTallyQuality)" "output 3 1 $2"
  assert_that "$(<"$1.delay") < 200"
  note=$(recorded "$1" CpuTallyNote)
  # shellcheck disable=SC2053
  [[ $note == $3 ]] || assert_equal "$note" "$3"
  if [[ $2 == undefined ]]; then
    assert_equal "$(recorded "$1" CpuTally{User,System}Seconds)" 'undefined undefined'
  else
    assert_figure recorded "$1" 5 "$2"
  fi
}

jobs_survive() {
  start_jobs "$1"
  for node in "${nodes[@]}"; do assert_unharmed "$1-$node" "${@:2}"; done
}

@test "the tally is missing" {
  break_program $tally missing
  jobs_survive missing undefined 'not measured: cannot run *htcondor-tally: No such file*'
}

@test "the tally crashes" {
  break_program $tally crashing
  jobs_survive crashing undefined 'not measured: *htcondor-tally failed*'
}

@test "the tally hangs" {
  break_program $tally hanging
  jobs_survive hanging undefined 'not measured: *htcondor-tally did not answer*'
}

@test "the tally is killed or stopped in the middle of a job" {
  start_jobs midway halves
  declare -A signal=([node1]=KILL [node2]=STOP)
  for node in "${nodes[@]}"; do
    wait_until 60 is_ready "midway-$node"
    stub=$(ps -o ppid= -p $(($(ps -o ppid= -p "$(<"midway-$node.ready")"))))
    kill "-${signal[$node]}" "$(pgrep -P $((stub)) -x htcondor-tally)"
    touch "midway-$node.go"
  done
  assert_unharmed midway-node1 undefined '*failed*'
  assert_unharmed midway-node2 undefined '*did not answer*'
}

@test "the configuration is broken" {
  for fault in unknown-key fifo enormous alias-bomb; do
    inject_fault "config-$fault"
    jobs_survive "$fault" undefined 'not measured: */etc/cputally/cputally.yaml*'
    heal_faults
  done
}

@test "a host that the configuration leaves out gets no attribute" {
  configure_cputally <<<'hosts: [node2]'
  start_jobs pilot
  assert_unharmed pilot-node1 undefined undefined
  assert_unharmed pilot-node2 final undefined
}

@test "without a usable cgroup the figure is called a lower bound" {
  for fault in cgroups-unmounted cgroups-read-only cgroup-mkdir-refused; do
    inject_fault "$fault" 2
    submit "$fault" node2 'echo 0 >$ledger.delay; (burn daemon 0.2 0); echo output; exit 3'
    assert_unharmed "$fault" partial 'only a lower bound: *no cgroup*'
    heal_faults
  done
}

@test "work that leaves the slot's cgroup makes the figure a lower bound" {
  submit left node2 'echo 0 >$ledger.delay; (burn halves 0.4 0); echo output; exit 3'
  wait_until 60 is_ready left
  on-node 2 sh -c "cat $PWD/left.ready >/sys/fs/cgroup/login/cgroup.procs"
  touch left.go
  assert_unharmed left partial '*processes left its cgroup'
}

@test "a checkpointing job whose earlier starts are not remembered gets a lower bound" {
  submit wiped node1 '(burn plain 0.1 0); echo >>count; [ $(wc -l <count) = 2 ] && exit; : >.cputally; exit 85' \
    'checkpoint_exit_code = 85' 'should_transfer_files = yes'
  await_record wiped
  assert_equal "$(recorded wiped ExitCode CpuTallyQuality)" '0 partial'
}

@test "removing every installed file without setup --remove harms no job, running or new" {
  submit running node1 '[ -e again ] && exit 3; touch again; (burn halves 0 0); exit 85' \
    'checkpoint_exit_code = 85' 'should_transfer_files = yes'
  wait_until 60 is_ready running
  for path in /usr/bin/cputally /usr/libexec/cputally /usr/share/cputally; do set_aside $path; done
  touch running.go
  jobs_survive removed undefined undefined
  await_record running
  assert_equal "$(recorded running ExitCode NumShadowStarts CpuTallyQuality)" '3 1 undefined'
}

@test "the groups of idle slots are removed when the next job starts" {
  submit last node2 'ls /sys/fs/cgroup/daemon/htcondor | grep -c slot'
  await_record last
  assert_equal "$(<last.out)" 1
}
