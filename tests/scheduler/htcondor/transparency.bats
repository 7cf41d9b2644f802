#!/usr/bin/env bats
# cluster: CLUSTER_HTCONDOR_NO_CGROUPS=node2 --nodes 2 --cgroups v2
# shellcheck disable=SC2016,SC2154 # jobs expand their own scripts; pool.bash sets $nodes
load pool

setup_file() {
  enter_job_directory
  echo input >streams.in
  submit streams node2 'printf "<%s>" "$@"; cat; echo error >&2; exit 3' 'input = streams.in' \
    "arguments = \"one 'two words' '' --help\""
  submit signalled node1 'kill -USR1 $$'
  submit dumped node1 'kill -SEGV $$' 'coresize = 10000000' 'should_transfer_files = yes'
  submit grouped node1 'trap "echo caught" USR2; kill -USR2 -$$; sleep 1'
  submit poisoned node1 '(burn plain 0.3 0); echo "$LD_LIBRARY_PATH"' \
    "environment = \"PATH=/usr/bin LD_LIBRARY_PATH=$PWD/libraries\""
  mkdir libraries && echo 'not a library' >libraries/libstdc++.so.6
  submit unrunnable node1 '' 'executable = /no/such/program' 'transfer_executable = false'
  for node in "${nodes[@]}"; do
    submit "soft-$node" "$node" 'trap "echo caught; sleep 1; exit" USR1; echo >$ledger.ready; while :; do sleep 0.2; done' 'kill_sig = SIGUSR1'
    submit "visited-$node" "$node" 'burn halves 0.6 0'
  done
}

setup() { enter_job_directory; }
teardown_file() { remove_all_jobs; }

@test "arguments, streams and the exit code are the job's" {
  await_record streams
  assert_equal "$(<streams.out)" '<one><two words><><--help>input'
  assert_equal "$(<streams.err)" error
  assert_equal "$(recorded streams ExitBySignal ExitCode)" 'false 3'
}

@test "a job that dies of a signal is recorded so" {
  await_record signalled
  assert_equal "$(recorded signalled ExitBySignal ExitSignal CpuTallyQuality)" 'true 10 final'
}

@test "a core dump is the job's, and comes home" {
  [[ $(</proc/sys/kernel/core_pattern) == core ]] || skip "this machine sends cores elsewhere"
  await_record dumped
  assert_equal "$(recorded dumped ExitSignal JobCoreDumped)" '11 true'
  grep -aq dumped.sh "core.$(id_of dumped)" || grep -aq condor_exec "core.$(id_of dumped)"
}

@test "a job leads its own process group, and gets what it sends there once" {
  await_record grouped
  assert_equal "$(<grouped.out)" caught
}

@test "a job's library path is kept, and does not break its measurement" {
  assert_figure recorded poisoned
  assert_equal "$(<poisoned.out)" "$PWD/libraries"
}

@test "a job whose program cannot be run is held, and runs once that is mended" {
  wait_until 60 is_queued_with unrunnable 'JobStatus == 5'
  assert_equal "$(queued unrunnable HoldReason)" "Failed to execute '/no/such/program': No such file or directory"
  condor_qedit "$(id_of unrunnable)" Cmd '"/bin/true"'
  condor_release "$(id_of unrunnable)"
  await_record unrunnable
  assert_equal "$(recorded unrunnable JobStatus ExitCode CpuTallyNote)" '4 0 undefined'
}

@test "the job's own kill signal reaches it once" {
  for node in "${nodes[@]}"; do
    wait_until 60 is_ready "soft-$node"
    condor_rm "$(id_of "soft-$node")"
    await_record "soft-$node"
    assert_equal "$(<"soft-$node.out")" caught
  done
}

# Not on node1: without the memory controller, its starter never tells that the job is suspended.
@test "a job is suspended and continued" {
  wait_until 60 is_ready visited-node2
  is_stopped() { [[ $(ps -o stat= -p "$(<visited-node2.ready)") == T* ]]; }
  condor_suspend "$(id_of visited-node2)"
  wait_until 60 is_queued_with visited-node2 'JobStatus == 7'
  wait_until 60 is_stopped
  condor_continue "$(id_of visited-node2)"
  wait_until 60 is_queued_with visited-node2 'JobStatus == 2'
}

@test "a job that is visited by condor_ssh_to_job keeps its figure" {
  for node in "${nodes[@]}"; do
    job=visited-$node
    wait_until 60 is_ready "$job"
    run as-user condor_ssh_to_job "$(id_of "$job")" 'hostname; exit 4'
    assert_equal "$status ${lines[-1]}" "4 $node"
    [[ $(queued "$job" CpuTallyQuality) != final ]]
    touch "$job.go"
    await_record "$job"
    # The session's own time is the job's too.
    read -r user _ < <(ledger_seconds "$job")
    assert_equal "$(recorded "$job" ExitCode CpuTallyQuality "CpuTallyUserSeconds > $user - 0.08")" '0 final true'
  done
}
