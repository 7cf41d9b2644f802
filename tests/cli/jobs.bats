#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
bats_require_minimum_version 1.5.0
load ../support/private_node

setup() { cd "$BATS_TEST_TMPDIR" && mkdir fs; }
teardown() { stop_node; }

# listed FILTER [OPTION...]: the jobs of the tree ./fs through jq, on one line.
listed() { cputally jobs --cgroup-root fs --format json "${@:2}" | jq -c "map($1)"; }

published() {
  local archive=${CPUTALLY_DATA:-$CPUTALLY_SOURCE/../shared/data}/cgroupfs/cgroup_exporter/$1.tar.gz
  [[ -f $archive ]] || skip "needs cgroup_exporter's trees in CPUTALLY_DATA"
  tar -xzf "$archive" -C fs
}

@test "a published v1 tree: totals from usage, the split from ticks, no session" {
  published v1
  assert_equal "$(listed '[.scheduler, .job, .user]')" \
    '[["slurm","10","20821"],["slurm","11","20821"],["torque","1182724.batch",null]]'
  assert_equal "$(listed '[.user_seconds, .system_seconds | . * 1000 | round]' 1182724)" \
    '[[152735715,260071]]'
  assert_equal "$(listed '[.user_seconds, .system_seconds]' 10)" '[[0.007710215,0]]'
}

@test "a published v2 tree: the job's own counter, not the sum of its steps" {
  published v2
  assert_equal "$(listed '[.job, .total_seconds, (.steps[] | .step, .total_seconds)]' --steps)" \
    '[["4",0.126686,"0",0.108134,"extern",0.000734]]'
}

@test "every scheduler's v2 layout is found, and nothing else" {
  local path
  for path in system.slice/n1_slurmstepd.scope/{job_7,system} \
    site.slice/slurmstepd.scope/s5K1KKYAYG5D00 \
    'pbspro.slice/pbspro-123\x5b4\x5d.my\x2dserver.slice' \
    'pbs_jobs.service/jobid/124[4].my-server' mysite.service/jobid/125.srv mysite/126.srv \
    pbs_jobs.service/jobid/99.srv.orphan \
    htcondor/condor_var_lib_condor_execute_slot1_1@host \
    system.slice/htcondor/_var_execute_slot1_2@host.slice{,/_var_execute_slot1_2@host.scope} \
    system.slice/sgeexecd.service/cputally/queue-all.q/gridengine-31.2 \
    user.slice/user-1000.slice/{session-3.scope,user@1000.service/torque/5} \
    machine.slice/machine-qemu.scope/torque/6 lxc/101 system.slice/{7.scope,ssh.service}; do
    v2_group "fs/$path" 2 1
  done
  assert_equal "$(listed '"\(.scheduler) \(.job) \(.total_seconds)"' | jq -r '.[]')" \
    "$(printf '%s 3\n' 'gridengine 31.2' 'htcondor slot1_'{1,2}@host 'pbs 12'{3,4}'[4].my-server' \
      'pbs 12'{5,6}.srv 'slurm 7' 'slurm s5K1KKYAYG5D00')"
}

@test "v1 with shared mounts and links gives each job once, with its cpuset's cores" {
  v1_group fs/cpu,cpuacct/slurm_n1/uid_1000/job_7 4000000000 300 100
  ln -s cpu,cpuacct fs/cpuacct
  mkdir -p fs/{cpuset,freezer,memory}/slurm_n1/uid_1000/job_7
  echo 0-3,8 >fs/cpuset/slurm_n1/uid_1000/job_7/cpuset.cpus
  assert_equal "$(listed '[.job, .user, .cores, .user_seconds, .system_seconds]')" '[["7","1000",5,3,1]]'
}

@test "a job with no cpuacct group is unknown, not 0 or its parent's, until we make it one" {
  v1_group fs/cpuacct 900000000000 80000 10000
  mkdir -p fs/freezer/slurm/uid_1000/job_7
  run --separate-stderr listed '[.job, .total_seconds, .quality]'
  assert_equal "$output" '[["7",null,null]]'
  [[ $stderr == *"job 7: not measured"*"cputally setup slurm"* ]]
  v2_group fs/unified/cputally/slurm-7 2 1
  assert_equal "$(listed '[.job, .user, .total_seconds]')" '[["7","1000",3]]'
}

@test "17 days on 128 cores do not overflow" {
  v1_group fs/cpuacct/torque/1.s 188006400000000000 14100480000 4700160000
  assert_equal "$(listed '[.user_seconds, .system_seconds]')" '[[141004800,47001600]]'
}

@test "a damaged counter is null with a message, and hides no other job" {
  local job scope=fs/slurmstepd.scope
  mkdir -p "$scope"/job_{1..6}
  : >"$scope/job_2/cpu.stat"
  printf 'usage_usec 5000000\nuser_usec 4000000\nsystem_usec 10' >"$scope/job_3/cpu.stat"
  printf 'usage_usec -5\nuser_usec x\nsystem_usec 99999999999999999999999\n' >"$scope/job_4/cpu.stat"
  mkfifo "$scope/job_5/cpu.stat"
  mkdir "$scope/job_6/cpu.stat"
  v2_group "$scope/job_7" 2 1
  run -0 --separate-stderr listed .total_seconds
  assert_equal "$output" '[null,null,null,null,null,null,3]'
  for job in {1..6}; do [[ $stderr == *"job $job: not measured: "* ]]; done
}

@test "a copy that went through Windows gives the same figures" {
  v1_group fs/cpuacct/torque/1.s 4000000000 300 100
  v2_group fs/unified/cputally/pbs-2.s 3 1
  find fs -type f -exec sed -i 's/$/\r/' {} +
  assert_equal "$(listed '[.user_seconds, .system_seconds]')" '[[3,1],[3,1]]'
}

@test "jobs are chosen by id as people type it, and a missing one fails" {
  v2_group 'fs/jobid/12[1].srv' 1 0
  v2_group 'fs/jobid/12[2].srv' 1 0
  v2_group fs/jobid/123.srv 1 0
  assert_equal "$(listed .job 12)" '["12[1].srv","12[2].srv"]'
  assert_equal "$(listed .job '12[].srv')" '["12[1].srv","12[2].srv"]'
  assert_equal "$(listed .job 123.srv.example.org '12[2]')" '["12[2].srv","123.srv"]'
  run -1 cputally jobs --cgroup-root fs 123 1
  [[ $output == *123.srv*"no job 1 "* ]]
}

@test "the table fits 80 columns, and names stay text in it, in JSON and in CSV" {
  v2_group "fs/cputally/pbs-%3d1%1b%5b2J%0a%ff$(printf 'x%.0s' {1..100})" 400000 5
  v2_group fs/cputally/slurm-2 0 0
  run -0 cputally jobs --cgroup-root fs
  [[ ${lines[1]} == '=1\x1b[2J\x0a\xff'*' 4d15h '* && $output != *$'\e'* ]]
  assert_that "$(wc -L <<<"$output") <= 80"
  assert_equal "$(listed '.job[:7]')" '["=1\u001b[2J\n","2"]'
  run -0 cputally jobs --cgroup-root fs --format csv
  [[ ${#lines[@]} == 3 && ${lines[1]} == "pbs,'=1"*,400000,5,400005,running ]]
}

@test "no job is an empty list; a wrong root or format is an error" {
  assert_equal "$(listed .)" '[]'
  run -1 cputally jobs --cgroup-root nowhere
  [[ $output == *nowhere*"No such file"* ]]
  echo text >file
  run -1 cputally jobs --cgroup-root file
  [[ $output == *"neither a directory nor a tar archive"* ]]
  run -2 cputally jobs --format xml
}

@test "real cgroups of either version match the ledger, with no plugin" {
  start_node hybrid || skip "needs root, and both cgroup versions"
  start_job unified/slurmstepd.scope/job_7/step_0/user/task_0 65534 cputally-workload v2 stay 0.4 0.2
  start_job "$CLUSTER_V1_CONTROLLERS/torque/8.s" 1 cputally-workload v1 stay 0.4 0.2
  local job ledger user system
  for job in 7:v2 8:v1; do
    ledger=$(node_file "/run/work/${job#*:}")
    wait_until 60 is_ready "$ledger"
    read -r user system < <(inside cputally jobs "${job%:*}" --format json |
      jq -r '.[] | "\(.user_seconds) \(.system_seconds)"')
    assert_matches_ledger "$ledger" "$user" "$system" 15
  done
}

@test "an ordinary user sees their own jobs, with hidepid too, and all with --all" {
  start_node v2 || skip "needs root and cgroup2"
  start_job slurmstepd.scope/job_1/step_extern/user/task_special 0 sleep infinity
  start_job slurmstepd.scope/job_1/step_batch/user/task_0 65534 sleep infinity
  start_job jobid/2.s 1 sleep infinity
  start_job slurmstepd.scope/job_3/step_extern/user/task_special 0 sleep infinity
  owners() { [[ $(inside_as "$1" cputally jobs "${@:3}" --format json | jq -c 'map([.job, .user])') == "$2" ]]; }
  wait_until 30 owners 0 '[["2.s","daemon"],["1","nobody"],["3",null]]'
  owners 1 '[["2.s","daemon"],["1","nobody"],["3",null]]' --all
  owners 0 '[["2.s","daemon"]]' --user 1
  inside mount -o remount,hidepid=2 /proc
  owners 65534 '[["1","nobody"]]'
  owners 2 '[]'
}

@test "a directory named by SLUID takes the job's number from its step daemon" {
  start_node v2 || skip "needs root and cgroup2"
  start_job slurmstepd.scope/s5K1KKYAYG5D00/step_batch/slurm 0 \
    bash -c 'exec -a "slurmstepd: [41.batch]" sleep infinity'
  wait_until 30 inside cputally jobs 41
}

@test "this machine's state, processes and users say nothing about a copy" {
  start_node v2 || skip "needs root and cgroup2"
  local work state
  work=$(node_file /run/work) state=$(node_file /run/cputally/jobs)
  v1_group "$work/fs/cpuacct/slurm/uid_1/job_7" 1000000000 1 0
  v1_group "$work/fs/cpuacct/torque/8" 1000000000 1 0
  echo 1 >"$work/fs/cpuacct/torque/8/cgroup.procs"
  mkdir -p "$state"
  echo damaged >"$state/slurm-7.json"
  chmod -R a+rX "$work"
  run -0 inside_as 65534 cputally jobs --cgroup-root fs --format json
  assert_equal "$(jq -c 'map([.user, .quality])' <<<"$output")" '[["1","running"],[null,"running"]]'
}
