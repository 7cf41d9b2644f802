#!/usr/bin/env bats
# cputally run, on this machine's real cgroups.
# shellcheck disable=SC2016 # the commands under test expand these
bats_require_minimum_version 1.5.0

# shellcheck source=scripts/lib/common.sh
. "$BATS_TEST_DIRNAME/../../scripts/lib/common.sh"
load ../support/ledger

setup_file() {
  # A copy that an ordinary user can reach, wherever the build is.
  PROGRAMS=$(mktemp -d)
  export PROGRAMS
  chmod 755 "$PROGRAMS"
  cp "$CPUTALLY_BUILD"/bin/cputally{,-workload} "$PROGRAMS"
}

teardown_file() { rm -r "$PROGRAMS"; }

setup() {
  PATH=$PROGRAMS:$PATH
  work=$(mktemp -d)
  chmod 777 "$work"
  cd "$work" || return
}

teardown() {
  local file
  for file in "$work"/*.ready; do [[ ! -f $file ]] || xargs kill -KILL <"$file" 2>/dev/null || true; done
  [[ -z ${terminal:-} ]] || tmux -S "$terminal" kill-server
  [[ -z ${group:-} ]] || wait_until 30 find "$group" -depth -type d -delete
  rm -r "$work"
}

need_cgroups() {
  local mount
  ((EUID == 0)) || skip "needs root"
  mount=$(findmnt -nf -t cgroup2 -o TARGET) || skip "needs cgroup2"
  group=$mount$(sed -n 's/^0:://p' /proc/self/cgroup)/run-test-$$
  mkdir "$group"
}

# in_group PATH COMMAND...: PATH is beneath the test's own cgroup.
in_group() {
  mkdir -p "$group/$1"
  sh -c 'echo 0 >"$0/cgroup.procs" && exec "$@"' "$group/$1" "${@:2}"
}

nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
measured=(cputally run --format json --output report --)

field() { jq -r ".$1" report; }
assert_report() { assert_matches_ledger "$1" "$(field user_seconds)" "$(field system_seconds)" "${3:-5}" && [[ $(field quality) == "$2" ]]; }
state_of() { ps -o stat= -p "$1" | cut -c1; }
has_state() { [[ $(state_of "$1") == "$2" ]]; }
has_ended() { [[ $(state_of "$1") =~ ^Z?$ ]]; }

@test "every kind of process tree is counted exactly, and no cgroup is left" {
  need_cgroups
  for kind in plain threads children unwaited daemon leftover; do
    in_group . "${measured[@]}" cputally-workload "$kind" "$kind" 0.4 0.1
    assert_report "$kind" final 15
  done
  [[ -z $(find "$group" -mindepth 1 -type d) ]]
}

@test "a process that outlives the command lives on, in the cgroup it would have had" {
  need_cgroups
  in_group . "${measured[@]}" cputally-workload ledger leftover 0 0.3
  assert_report ledger final 15
  wait_until 30 is_ready ledger
  grep -qx "$(<ledger.ready)" "$group/cgroup.procs"
}

@test "an ordinary user gets a final figure in a delegated cgroup" {
  need_cgroups
  chown 65534 "$group" "$group/cgroup.procs"
  in_group . "${nobody[@]}" "${measured[@]}" cputally-workload ledger unwaited 0.3 0
  assert_report ledger final 15
}

@test "without a cgroup, daemons and survivors are still counted, as a lower bound" {
  need_cgroups
  for kind in children daemon leftover; do
    in_group . "${nobody[@]}" "${measured[@]}" cputally-workload "$kind" "$kind" 0.3 0
    assert_report "$kind" partial 15
  done
  [[ $(field reason) == *"Permission denied" ]]
  run in_group . "${nobody[@]}" cputally run -- true
  [[ $output == *"lower bound"* && $output != *final* ]]
}

@test "work that leaves the cgroup makes the figure a lower bound, no lower than wait's" {
  need_cgroups
  in_group . "${measured[@]}" sh -c 'echo 0 >"$0/cgroup.procs"; cputally-workload ledger plain 0.4 0' "$group"
  assert_report ledger partial 15
  [[ $(field reason) == "processes left its cgroup" ]]
}

@test "inside a job it shows what the rest of the job used meanwhile" {
  need_cgroups
  mkdir -p "$group/htcondor/execute_slot1_4@host"
  chown 65534 "$group/htcondor/execute_slot1_4@host"
  cat >job <<'END'
cputally-workload before plain 0.3 0
mkfifo began done
{ cat began; cputally-workload rest plain 0 0.4; : >done; } &
"$@" sh -c ': >began; cputally-workload payload plain 0.6 0; cat done'
END
  in_group htcondor/execute_slot1_4@host sh job "${measured[@]}"
  assert_report payload final 15
  # The total is exact, but each part is the difference of two that were sampled.
  assert_matches_ledger rest "$(field rest_of_job_user_seconds)" "$(field rest_of_job_system_seconds)" 60
  [[ "$(field scheduler) $(field job)" == "htcondor slot1_4@host" ]]
}

@test "it makes no cgroup inside one that a scheduler keeps to itself" {
  need_cgroups
  run in_group slurmstepd.scope/job_7 cputally run -- grep ^0:: /proc/self/cgroup
  [[ ${lines[0]} == */job_7 && ${lines[2]} == command*"lower bound" ]]
  [[ ${lines[3]} == "rest of job"*"upper bound" ]]
}

@test "in a job that was handed over above the cgroup it starts in, the figure is still final" {
  need_cgroups
  slice=htcondor/execute_slot1_4@host.slice
  mkdir -p "$group/$slice"
  chown 65534 "$group/$slice"{,/cgroup.procs}
  in_group $slice/execute_slot1_4@host.scope "${nobody[@]}" "${measured[@]}" cputally-workload ledger unwaited 0.3 0
  assert_report ledger final 15
}

@test "a run within a run counts for both" {
  need_cgroups
  in_group . "${measured[@]}" cputally run --format json -o inner cputally-workload ledger unwaited 0.3 0
  assert_report ledger final 15
  mv inner report
  assert_report ledger final 15
}

@test "the group of a run that was killed outright is removed by a later one, unless it is in use" {
  need_cgroups
  mkdir -p "$group"/cputally-run-{4194304-1,1-1,"4194304-$(date +%s%N)"}/run-
  in_group . "${measured[@]}" true
  [[ ! -d $group/cputally-run-4194304-1 && $(find "$group" -name run- | wc -l) == 2 ]]
}

@test "arguments, environment, streams and descriptors pass through" {
  words=('' 'a b' '[x,y]' '[]' '{}' '%%' -- ++ --help --format run $'new\nline')
  [[ $("${measured[@]}" printf '<%s>' "${words[@]}") == "$(printf '<%s>' "${words[@]}")" ]]
  [[ $(cputally run -o report printf '<%s>' "${words[@]}") == "$(printf '<%s>' "${words[@]}")" ]]
  [[ $(env -i 'a.b=c' "$PROGRAMS/cputally" run -o report /usr/bin/env) == a.b=c ]]
  [[ $(echo in | "${measured[@]}" sh -c 'cat; echo error >&2' 2>errors) == in && $(<errors) == error ]]
  [[ $("${measured[@]}" ls /proc/self/fd 7</dev/null <&- 2>&-) == "$(ls /proc/self/fd 7</dev/null <&- 2>&-)" ]]
  [[ $(field exit_code) == 0 ]]
}

@test "the report goes to standard error, within 80 columns" {
  run --separate-stderr cputally run -- echo out
  # shellcheck disable=SC2154
  [[ $output == out && ${stderr_lines[0]} == *USER*SYSTEM*TOTAL* && ${#stderr_lines[1]} -le 80 ]]
  cputally run --format csv --output report -- true
  [[ $(head -n 1 report) == scheduler,job,user_seconds,system_seconds,total_seconds,quality,* ]]
  [[ $(wc -l <report) == 2 ]]
}

@test "it ends as the command does, by exit code or by signal" {
  run -3 "${measured[@]}" sh -c 'exit 3'
  [[ "$(field exit_code) $(field signal)" == "3 null" ]]
  [[ $(perl -e 'system @ARGV; print $?' "${measured[@]}" sh -c 'kill -USR1 $$') == 10 ]]
  [[ "$(field exit_code) $(field signal)" == "null 10" ]]
  run -127 cputally run -- no-such-program
  [[ $output == "cputally: cannot run no-such-program: No such file or directory" ]]
  run -126 cputally run -- /etc/passwd
}

@test "blocked and ignored signals are inherited, and an ignored SIGCHLD loses no status" {
  show=(grep -E '^Sig(Blk|Ign)' /proc/self/status)
  caller=(env '--ignore-signal=CHLD,HUP' --block-signal=USR2)
  [[ $("${caller[@]}" "${measured[@]}" "${show[@]}") == "$("${caller[@]}" "${show[@]}")" ]]
  run -3 "${caller[@]}" "${measured[@]}" sh -c 'exit 3'
}

@test "a signal arrives once, whether it is sent to cputally or to the whole process group" {
  # Real-time signals queue, so a second copy cannot merge with the first.
  setsid "${measured[@]}" perl -MPOSIX -e '$| = 1;
    sigaction(SIGRTMIN, POSIX::SigAction->new(sub { print "x" }));
    sigaction(SIGRTMIN + 1, POSIX::SigAction->new(sub { $done = 1 }));
    open F, ">l.ready"; print F "$$\n"; close F; select(undef, undef, undef, 0.05) until $done' >seen &
  wait_until 30 is_ready l
  kill -RTMIN -- "-$!"
  wait_until 30 grep -q x seen
  kill -RTMIN $!
  kill -RTMIN+1 $!
  wait $!
  [[ $(<seen) == xx ]]
}

@test "a terminated command is still reported, and a killed cputally takes it along" {
  "${measured[@]}" cputally-workload first stay 0.2 0 &
  wait_until 30 is_ready first
  kill $!
  wait $! || [[ $? == 143 ]]
  assert_matches_ledger first "$(field user_seconds)" "$(field system_seconds)" 15
  need_cgroups
  in_group . "${measured[@]}" cputally-workload second stay 0 0 &
  wait_until 30 is_ready second
  kill -KILL $(($(ps -o ppid= -p "$(<second.ready)")))
  wait_until 30 has_ended "$(<second.ready)"
}

@test "stopping and continuing the command alone does not leave cputally stopped" {
  "${measured[@]}" cputally-workload ledger halves 0 0 &
  wait_until 30 is_ready ledger
  kill -STOP "$(<ledger.ready)"
  wait_until 30 has_state "$(<ledger.ready)" T
  touch ledger.go
  kill -CONT "$(<ledger.ready)"
  wait_until 30 has_ended $!
}

@test "on a terminal, input, Ctrl-Z, fg and Ctrl-C work as without it" {
  terminal=$work/tmux
  type_in() { tmux -S "$terminal" send-keys "$@"; }
  shows() { tmux -S "$terminal" capture-pane -p | grep -q "$1"; }
  tmux -S "$terminal" -f /dev/null new-session -d "env --default-signal PATH='$PATH' bash --norc" 3>&-
  is_in_front() { [[ $(ps -o stat=,comm= -t "$(tmux -S "$terminal" display -p '#{pane_tty}')") =~ S\+\ +sed ]]; }
  type_in 'cputally run -- sed s/a/b/' Enter
  wait_until 30 is_in_front
  type_in a1 Enter
  wait_until 30 shows ^b1
  type_in C-z
  wait_until 30 shows Stopped
  type_in 'fg' Enter
  wait_until 30 is_in_front
  type_in a2 Enter
  wait_until 30 shows ^b2
  type_in C-c
  wait_until 30 shows ^command
  type_in 'echo status $?' Enter
  wait_until 30 shows 'status 130'
}

@test "wrong usage, an unwritable report and a bad --config stop it before the command runs" {
  run -2 cputally run
  run -2 cputally run --format xml -- touch ran
  run -2 cputally run --nonsense -- touch ran
  run -1 cputally run --output missing/report -- touch ran
  [[ $output == *missing/report*"No such file"* ]]
  echo 'intervall: 3' >config
  run -1 cputally run --config config -- touch ran
  [[ ! -e ran ]]
  run -0 cputally run --help
  [[ $output == *Example:* ]]
}

@test "a report that cannot be written is said to be lost, and the status is kept" {
  run -3 cputally run --output /dev/full -- sh -c 'exit 3'
  [[ $output == *"No space left"* ]]
}
