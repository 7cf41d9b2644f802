#!/usr/bin/env bats
# cluster: CLUSTER_HTCONDOR_NO_CGROUPS=node2 --nodes 4 --cgroups v2
# shellcheck disable=SC2016 # jobs and HTCondor expand their own text
# Nodes 2 and 3 yield to their owner by our figure, node 4 by the load average. These tests run on
# node 1, where they would be an intruder themselves.
load pool

# state_is N STATE
state_is() { [[ $(condor_status "slot1@node$1" -af State) == "$2" ]]; }
non_job_load() { condor_status "slot1@node$1" -af CpuTallyNonJobLoad; }
is_calm() { state_is "$1" Unclaimed && [[ $(non_job_load "$1") == 0.[01]* ]]; }
never_yielded() { [[ $(log_since_mark "$1") != *"slot1: Changing state: Unclaimed -> Owner"* ]]; }

setup_file() {
  # The load average counts those who wait for a real disk, which the cluster's /run is not.
  DISK=$(mktemp -d -p /var/tmp)
  export DISK
  chmod 777 "$DISK"
  for n in 2 3; do
    printf '%s\n' 'START = (CpuTallyNonJobLoad ?: 0) < 0.3' 'IS_OWNER = START =?= false' >>"/etc/condor/node$n.conf"
  done
  reconfigure_nodes
}

teardown_file() {
  remove_all_jobs
  rm -r "$DISK"
}

setup() {
  enter_job_directory
  for n in 2 3; do
    wait_until 180 is_calm $n
    mark_log $n
  done
}

@test "an I/O-heavy job sends a slot to Owner by the load average, but not by our figure" {
  for n in 2 3 4; do
    submit "io$n" "node$n" "echo >\$ledger.ready; for i in 1 2 3 4; do
      timeout 40 sh -c \"while :; do dd if=/dev/zero of=$DISK/$n.\$i bs=64k count=200 oflag=dsync; done\" & done; wait"
  done
  wait_until 60 is_ready io4
  printf '%s\n' 'START = TotalLoadAvg - TotalCondorLoadAvg < 0.3' 'IS_OWNER = START =?= false' >/etc/condor/node4.conf
  on-node 4 condor_reconfig
  wait_until 60 state_is 4 Owner
  for n in 2 3; do
    wait_until 120 is_recorded "io$n"
    echo "# node$n: non-job load $(non_job_load $n)" >&3
    never_yielded $n
  done
}

@test "a stream of short jobs does not send it to Owner" {
  for n in 2 3; do
    began=$SECONDS
    for i in {1..24}; do submit "short$n-$i" "node$n" 'burn plain 0.7 0' 'request_cpus = 4'; done
    for i in {1..24}; do await_record "short$n-$i"; done
    load=$(non_job_load $n)
    echo "# node$n: non-job load $load beside 16.8 s of jobs in $((SECONDS - began)) s" >&3
    never_yielded $n
    # Taken for intruders, they would have raised a one-minute average to at least this.
    assert_that "$load < 0.5 * 16.8 / 60 * exp(-($SECONDS - $began) / 120)"
    for i in {1..24}; do assert_figure recorded "short$n-$i"; done
  done
}

@test "a real intruder does, and the slot takes work again once it has gone" {
  for n in 2 3; do
    # Several sessions, so that they get their share of a busy host.
    intruders=()
    for i in {1..8}; do
      on-node $n setsid timeout 90 sh -c 'while :; do :; done' 3>&- &
      intruders+=($!)
    done
    wait_until 90 state_is $n Owner
    echo "# node$n: non-job load $(non_job_load $n) on going to Owner" >&3
    kill "${intruders[@]}"
    submit "after$n" "node$n" true
  done
  for n in 2 3; do wait_until 180 is_recorded "after$n"; done
}

@test "a sensor that is killed comes back, and setup --remove ends it" {
  sensors() { pgrep -f '[ /]sensor htcondor$' --ns "$(node-daemon pid 2)" --nslist uts; }
  has_no_sensor() { ! sensors; }
  first=$(sensors)
  kill -KILL "$first"
  submit meanwhile node2 'burn plain 0.2 0'
  assert_figure recorded meanwhile
  wait_until 60 sensors
  [[ $(sensors) != "$first" ]]
  on-node 2 cputally setup htcondor --remove
  wait_until 60 has_no_sensor
  is_withdrawn() { [[ $(non_job_load 2) == undefined ]]; }
  wait_until 60 is_withdrawn
}
