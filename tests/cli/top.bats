#!/usr/bin/env bats
bats_require_minimum_version 1.5.0
load ../support/private_node

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  v1_group fs/cpuacct/slurm/uid_1001/job_1 1000000000 100 0
  v1_group fs/cpuacct/slurm/uid_1001/job_2 3000000000 100 0
  v1_group fs/cpuacct/slurm/uid_1002/job_3 2000000000 100 0
}

teardown() {
  [[ ! -S tmux ]] || terminal kill-server
  stop_node
}

terminal() { LC_ALL=C.UTF-8 tmux -u -S tmux -f /dev/null "$@"; }
shows() { terminal capture-pane -p "${@:2}" | tr '\n' '|' | grep -Eq -- "$1"; }
await() { wait_until 30 shows "$@" || { terminal capture-pane -p >&2 && false; }; }

# open_top [NAME=VALUE...]: in a shell that records the terminal's settings before and after.
open_top() {
  cat >session <<EOF
trap : INT QUIT
stty -g >before
sh -c 'echo \$\$ >pid; exec env -u NO_COLOR $* cputally top --cgroup-root fs --delay 0.2'
status=\$?
stty -g >after
echo "ended with \$status"
exec sleep 600
EOF
  terminal new-session -d -x 80 -y 24 "sh session" 3>&-
  await '3 idle'
}

assert_restored() {
  await "ended with $1"
  cmp before after
  assert_equal "$(terminal display -p '#{alternate_on} #{cursor_flag}')" '0 1'
}

@test "a pipe gets plain frames of 80 columns" {
  run -0 cputally top --cgroup-root fs -n 2 -d 0.1 --sort total
  assert_equal "$(awk '/s idle$/ { print $1 }' <<<"$output" | xargs)" '2 3 1 2 3 1'
  assert_equal "$(grep -c '^Non-job' <<<"$output")" 2
  [[ $output != *$'\e'* ]]
  assert_that "$(wc -L <<<"$output") <= 80"
}

@test "it ends when its reader does" {
  run -0 timeout 60 sh -c 'cputally top --cgroup-root fs -d 0.1 | head -n 1'
}

@test "wrong options are wrong usage" {
  run -2 cputally top --sort size
  [[ $output == *'"size" is not one of use, system'* ]]
  run -2 cputally top --delay 0
  run -2 cputally top --delay nan
}

@test "keys sort, group and filter, and q gives the terminal back" {
  open_top
  terminal send-keys s s
  await '\|2 [^|]*\|3 [^|]*\|1 .*sort:total'
  terminal send-keys r
  await '\|1 [^|]*\|3 [^|]*\|2 '
  terminal send-keys g
  await '\|1001 +2 [^|]* 4.000s'
  terminal send-keys g g u 1002 Enter
  await '1 job of 1002.*NOTE *\|3 [^|]*\|\|'
  terminal send-keys q
  assert_restored 0
}

@test "it follows the window down to nothing and back, whatever COLUMNS says" {
  open_top COLUMNS=80 LINES=24
  terminal resize-window -x 50 -y 7
  await 'SYSTEM +TOTAL NOTE *\|1 [^|]*\|q quit'
  terminal send-keys End
  await 'NOTE *\|3 '
  terminal resize-window -x 2 -y 2
  terminal resize-window -x 120 -y 30
  await '\|3 [^|]{90,}idle'
}

@test "a job that turns busy in the kernel, above its cores, is marked" {
  mkdir -p fs/cpuset/slurm/uid_1001/job_1
  echo 0 >fs/cpuset/slurm/uid_1001/job_1/cpuset.cpus
  open_top
  local seconds=1
  burn_and_look() {
    v1_group fs/cpuacct/slurm/uid_1001/job_1 $((seconds += 100))000000000 100 "${seconds}00"
    shows '\|1 [^|]*▒\+[^|]* over,kernel'
  }
  wait_until 30 burn_and_look
}

@test "it has colour, except under NO_COLOR" {
  open_top
  shows $'\e''\[3[0-7]m' -e
  terminal kill-server
  rm tmux
  open_top NO_COLOR=1
  run -1 shows $'\e''\[([0-9]+;)*[349][0-8][;m]' -e
}

@test "every fatal signal gives the terminal back" {
  local signal
  ulimit -c 0
  for signal in INT TERM HUP QUIT ABRT; do
    open_top
    kill -"$signal" "$(<pid)"
    assert_restored $((128 + $(kill -l "$signal")))
    terminal kill-server
    rm tmux
  done
}

@test "Ctrl-Z gives the terminal back until fg" {
  terminal new-session -d -x 80 -y 24 'env HISTFILE= bash --norc' 3>&-
  terminal send-keys "'$CPUTALLY_BUILD/bin/cputally' top --cgroup-root fs -d 0.2" Enter
  await '3 idle'
  terminal send-keys C-z
  await Stopped
  assert_equal "$(terminal display -p '#{alternate_on} #{cursor_flag}')" '0 1'
  terminal send-keys fg Enter
  await '3 idle'
  terminal send-keys s
  await sort:system
}

@test "it ends with its terminal even if it ignores the hang-up" {
  open_top --ignore-signal=HUP
  terminal kill-server
  rm tmux
  has_ended() { [[ $(ps -o stat= -p "$(<pid)") != [RS]* ]]; }
  wait_until 30 has_ended
}

@test "a terminal that cannot place its cursor gets plain frames" {
  open_top TERM=dumb
  await 'Non-job.*Non-job'
}

@test "real jobs: the busy one leads, and work outside jobs is non-job" {
  start_node v2 || skip "needs root and cgroup2"
  start_job jobid/1.s 65534 sleep infinity
  start_job jobid/2.s 65534 sh -c 'while :; do :; done'
  start_job login 1 sh -c 'while :; do :; done'
  run -0 inside cputally top -n 2 -d 1
  local job all other
  read -r all other job < <(tail -n 6 <<<"$output" | sed 's/\[.*\]//' |
    awk '/^All jobs/ { print $3 } /^Non-job/ { print $2 } /^2.s/ { print $4 + $5 }' | xargs)
  assert_that "$job > 0.02 && $job < 1.1 && $other > 0.02 && ($all - $job) ^ 2 < 0.01"
  [[ ${lines[-1]} == 1.s*nobody*idle ]]
}

@test "real jobs that come and go leave no descriptor open and no row behind" {
  start_node v2 || skip "needs root and cgroup2"
  inside mkdir -p /sys/fs/cgroup/jobid/1.s
  start_job login 0 sh -c 'echo $$ >pid; exec cputally top -d 0.1 >frames'
  # shellcheck disable=SC2016 # for the inner shell
  descriptors() { inside sh -c 'ls -l /proc/$(cat pid)/fd | grep -c "/jobid/[0-9]"'; }
  holds() { [[ $(descriptors) == "$1" ]]; }
  wait_until 30 holds 1
  inside bash -c 'mkdir /sys/fs/cgroup/jobid/{2..50}.s'
  wait_until 30 holds 50
  inside bash -c 'rmdir /sys/fs/cgroup/jobid/{2..50}.s; mkdir /sys/fs/cgroup/jobid/7.s'
  wait_until 30 holds 2
  last_rows_are() { [[ $(tail -n 3 "$(node_file /run/work/frames)" | cut -c1-3 | xargs) == "$1" ]]; }
  wait_until 30 last_rows_are 'JOB 1.s 7.s'
}

@test "it reads more jobs than it may open files" {
  local job
  for job in {4..100}; do v1_group "fs/cpuacct/torque/$job" 1000000000 1 0; done
  run -0 prlimit --nofile=90:90 cputally top --cgroup-root fs -n 1 -d 0.1
  [[ ${lines[0]} == *'100 jobs  100 idle' ]]
}
