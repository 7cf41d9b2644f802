#!/usr/bin/env bats
# What a job sees, and what the site already had, with cputally and without.
# shellcheck disable=SC2154 # set by the file that is loaded

load torque

setup() { enter_job_directory; }

teardown() {
  heal_faults
  cputally setup torque >/dev/null
  restart_mom 1
}

site_script() {
  set_aside "$home/mom_priv/$1"
  install -m 500 /dev/stdin "$home/mom_priv/$1"
}

no_job_runs() { [[ -z $(ls "$home/mom_priv/jobs") ]]; }

remove() {
  wait_until 120 no_job_runs
  cputally setup torque --remove
  restart_mom 1
  cputally setup torque --remove
}

# The shell is the script's parent. The task is given what a setuid program would lose.
describe_job() {
  cat >describe <<'EOF'
#!/bin/sh
tr '\0' ' ' </proc/$1/cmdline; echo
tr '\0' '\n' </proc/$1/environ | grep -vE '^PBS_(JOB(ID|COOKIE|NAME)|TASKNUM|(NODE|GPU|MIC)FILE)='
grep -E '^(Umask|Uid|Gid|Groups|Cap...|NoNewPrivs)' /proc/$1/status
cat /proc/$1/limits /proc/$1/personality
EOF
  chmod 755 describe
  submit "$1" -l nodes=node1+node2 -v 'LD_LIBRARY_PATH=/nowhere,TMPDIR=/tmp,odd-name=1' <<'EOF'
./describe $PPID
pbsdsh -n 1 sh -c 'sleep 0.2; "$PBS_O_WORKDIR/describe" $$' | cat
sleep 1
EOF
  await_end "$1"
  wait_until 30 test -s "$1.out"
}

@test "a job's login shell, a TM task, their environments and limits are as without cputally" {
  describe_job with
  remove
  on_heal cluster-call torque_restart_mom 2
  on_heal on-node 2 cputally setup torque
  on-node 2 cputally setup torque --remove
  restart_mom 2
  describe_job without
  grep -qx -- '-bash ' without.out
  assert_equal "$(grep -c '^LD_LIBRARY_PATH=/nowhere' without.out)" 2
  diff <(sort with.out) <(sort without.out)
}

@test "a site that turns login shells off keeps them off" {
  mom_config "\$source_login_batch false"
  cputally setup torque
  submit plain <<<"tr -d '\\0' </proc/\$PPID/cmdline"
  assert_output plain bash
}

@test "an interactive job has its login shell, and is measured" {
  cat >typed <<EOF
echo "shell=\$0"; echo \$PBS_JOBID >$PWD/typing.id
cputally-workload $PWD/typing plain 0.4 0.1; exit
EOF
  # qsub wants a terminal, and stops at the end of its input.
  { cat typed && wait_until 120 test -s typing && wait_until 60 has_journal_lines "$(id_of typing)" 1; } |
    as-user script -qec 'qsub -I -l nodes=node1' /dev/null >screen
  grep -q 'shell=-bash' screen
  if has_plugin; then assert_recorded typing; fi
  assert_journal_matches_ledger "$(id_of typing)" typing 1
}

@test "the site's prologue, epilogue and starter still run once, as they did, and come back whole" {
  remove
  site_script prologue <<'EOF'
#!/bin/bash -eu
echo "${0##*/} of $(</proc/$PPID/comm) with $#"
EOF
  site_script epilogue <<'EOF'
#!/usr/bin/perl
print "epilogue with ", scalar(@ARGV), "\n";
EOF
  printf '#!/bin/sh\necho "starter with $*"\nexec "$@"\n' | install -m 755 /dev/stdin starter
  mom_config "\$job_starter $PWD/starter"
  snapshot() { find "$home"/mom_priv/{config,*logue*} -printf '%p %m ' -exec cksum {} \;; }
  before=$(snapshot)

  cputally setup torque
  restart_mom 1
  burn site plain 0.3 0.05
  assert_output site $'prologue of pbs_mom with 8\nstarter with /bin/bash\nepilogue with 11'
  assert_journal_matches_ledger "$(id_of site)" site 1
  remove
  assert_equal "$(snapshot)" "$before"
  [[ ! -e $home/cputally ]]
}

@test "the site's resource plug-in still reports, beside ours" {
  need_plugin
  ours=$(ldd "$(command -v pbs_mom)" | awk '/libresource_plugin/ { print $3 }')
  set_aside "${ours%/*}/site-${ours##*/}"
  c++ -shared -fPIC -x c++ -o "${ours%/*}/site-${ours##*/}" - <<'EOF'
#include <map>
#include <set>
#include <string>
using Used = std::map<std::string, std::string>;
void report_job_resources(const std::string&, const std::set<int>&, Used& used) { used["tea"] = "3"; }
EOF
  restart_mom 1
  burn both plain 0.2 0.03
  assert_recorded both 15
  assert_equal "$(used both tea)" 3
}

@test "a site's prologue that exits 1 still aborts the job" {
  remove
  site_script prologue <<<$'#!/bin/sh\nexit 1'
  cputally setup torque
  restart_mom 1
  submit refused <<<'touch ran'
  await_end refused
  [[ ! -e ran ]]
  wait_until 60 nothing_is_left
}

@test "setup changes nothing twice or with --dry-run, and doctor knows the difference" {
  cputally setup torque | grep -q 'Nothing to change'
  cputally doctor | grep -q 'Torque .* is set up'
  remove
  before=$(cksum "$home"/mom_priv/config && ls "$home" "$home/mom_priv")
  cputally setup torque --dry-run | grep -q "^Would: write $home/mom_priv/prologue"
  assert_equal "$(cksum "$home"/mom_priv/config && ls "$home" "$home/mom_priv")" "$before"
  cputally setup torque --remove | grep -q 'Nothing to change'
  run cputally doctor
  [[ $output == *'is not set up'* ]]
}

@test "a job that runs while cputally is removed ends well, and can still start tasks" {
  submit across <<<"cputally-workload $PWD/across halves 0.1 0; pbsdsh -n 0 echo task; exit 3"
  wait_until 60 is_ready across
  cputally setup torque --remove
  touch across.go
  assert_output across task
  assert_equal "$(attribute across exit_status)" 3
}

@test "until pbs_mom is restarted after setup, jobs run as before and get no figure" {
  need_starter
  remove
  cputally setup torque | grep -q 'Restart pbs_mom'
  submit early <<<'pbsdsh -n 0 echo task'
  assert_output early task
  assert_not_recorded early
  assert_equal "$(journal_lines "$(id_of early)")" ''
}

@test "setup refuses a privileged starter" {
  need_starter
  remove
  mom_config "\$job_starter_run_privileged true"
  run cputally setup torque
  [[ $status == 1 && $output == *job_starter_run_privileged* && ! -e $home/cputally ]]
}
