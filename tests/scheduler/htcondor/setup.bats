#!/usr/bin/env bats
# cluster: CLUSTER_HTCONDOR_NO_CGROUPS=node2 --nodes 2 --cgroups v2
# shellcheck disable=SC2016,SC2154 # jobs expand their own scripts; pool.bash sets $nodes
load pool

site=/etc/condor/config.d/30-test.conf
local_file=/etc/condor/condor_config.local

setup() { enter_job_directory; }

teardown() {
  heal_faults
  rm -f $site $local_file
  cputally setup htcondor
}

teardown_file() { remove_all_jobs; }

snapshot() { find /etc/condor -path /etc/condor/cputally -prune -o -type f -exec cksum {} + | sort; }

write_site_wrapper() {
  printf '#!/bin/sh\necho "%s $0"\nexec "$@"\n' "$1" | install -m 755 /dev/stdin "/usr/bin/$1"
}

@test "running it twice, or with --dry-run, changes nothing, and --remove leaves what was there" {
  [[ $(cputally setup htcondor) == "Nothing to change."* ]]
  printf '# ours\r\nSTART = true\r\n' >$local_file
  cputally setup htcondor --remove
  before=$(snapshot)
  [[ $(cputally setup htcondor --dry-run) == "Would: "* && $(snapshot) == "$before" ]]
  cputally setup htcondor
  [[ $(snapshot) != "$before" && $(cputally setup htcondor) == "Nothing to change."* ]]
  cputally setup htcondor --remove
  assert_equal "$(snapshot)" "$before"
  [[ $(condor_config_val -dump | grep -v '^#' | grep -ci cputally) == 0 ]]
}

@test "a job sees the same as without cputally, and one that is running at --remove is measured" {
  look='env | grep -vE "ANCESTOR|_CHIRP_DELAYED|STARTER_PID" | sed -E "s/dir_[0-9]+//; s/slot1_[0-9]+//" | sort
    ls /proc/self/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status; ulimit -a; umask; ls -A -I ".update.ad*" $_CONDOR_SCRATCH_DIR
    [ $(cut -d" " -f6 /proc/$$/stat) = $$ ] && echo leads its session'
  submit with node1 "$look"
  submit running node1 'burn halves 0.4 0'
  await_record with
  wait_until 60 is_ready running
  cputally setup htcondor --remove
  submit without node1 "$look"
  touch running.go
  assert_figure recorded running
  await_record without
  assert_equal "$(recorded without CpuTallyQuality)" undefined
  grep -q 'leads its session' with.out
  diff with.out without.out
}

@test "the site's wrapper, cron jobs and chirp prefix keep working, even from the last file read" {
  write_site_wrapper first-wrapper
  printf '%s\n' 'USER_JOB_WRAPPER = /usr/bin/first-wrapper' 'STARTD_CRON_JOBLIST = SITE' \
    'CHIRP_DELAYED_UPDATE_PREFIX = Site*' >$local_file
  cputally setup htcondor
  assert_equal "$(condor_config_val STARTD_CRON_JOBLIST CHIRP_DELAYED_UPDATE_PREFIX)" $'SITE CPUTALLY\nSite*, CpuTally*'
  submit wrapped node1 'burn plain 0.2 0'
  assert_figure recorded wrapped
  assert_equal "$(<wrapped.out)" 'first-wrapper /usr/bin/first-wrapper'
}

@test "a wrapper that the site adds later wins, until setup is run again" {
  write_site_wrapper later-wrapper
  echo 'USER_JOB_WRAPPER = /usr/bin/later-wrapper' >$site
  assert_equal "$(condor_config_val USER_JOB_WRAPPER)" /usr/bin/later-wrapper
  run cputally doctor --quick --format json
  [[ $status == 1 && $output == *USER_JOB_WRAPPER*"cputally setup htcondor"* ]]
  cputally setup htcondor
  submit later node1 'burn plain 0.2 0'
  assert_figure recorded later
  assert_equal "$(<later.out)" 'later-wrapper /usr/bin/later-wrapper'
}

@test "the lines that --print gives are enough" {
  cputally setup htcondor --remove
  cputally setup htcondor --print >$site
  submit printed node1 'burn plain 0.2 0'
  assert_figure recorded printed
}

@test "RemoteUserCpu and RemoteSysCpu are overwritten if the site asks" {
  configure_cputally <<<'htcondor_overwrite_remote_cpu: yes'
  cputally setup htcondor
  for node in "${nodes[@]}"; do submit "overwritten-$node" "$node" 'burn unwaited 0.5 0.1'; done
  for node in "${nodes[@]}"; do
    await_record "overwritten-$node"
    # shellcheck disable=SC2046
    assert_matches_ledger "overwritten-$node" $(recorded "overwritten-$node" RemoteUserCpu RemoteSysCpu)
  done
}

@test "doctor passes both kinds of node, and names what would stop the figures" {
  [[ $(cputally doctor --quick --format json) == *"HTCondor makes a cgroup for each job"* ]]
  [[ $(on-node 2 cputally doctor --quick --format json) == *"cputally makes one for each slot"* ]]
  echo 'ENABLE_CHIRP_DELAYED = False' >$site
  break_program /usr/libexec/cputally/htcondor-tally crashing
  run cputally doctor --quick --format json
  [[ $status == 1 && $output == *"htcondor-tally does not run"* && $output == *ENABLE_CHIRP_DELAYED* ]]
}

@test "the sensor's figure is in each machine's ad" {
  for node in "${nodes[@]}"; do
    reports() { [[ $(condor_status "slot1@$node" -af 'CpuTallyNonJobLoad >= 0 && time() - CpuTallyLoadTime < 30') == true ]]; }
    wait_until 60 reports
  done
}
